import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The time of day of each Redis that is started with `environment`. Its files go into `folder`. */
export class SettableClock {
  readonly environment: { LD_PRELOAD: string; CLOCK_OFFSET_FILE: string };

  constructor(folder: string) {
    const [library, offsetFile] = [join(folder, 'clock.so'), join(folder, 'clock-offset')];
    execFileSync('cc', ['-shared', '-fPIC', '-o', library, join(__dirname, 'settable-clock.c')]);
    writeFileSync(offsetFile, new BigInt64Array(1));
    this.environment = { LD_PRELOAD: library, CLOCK_OFFSET_FILE: offsetFile };
  }

  /** From the true time. */
  setOffset(offsetMs: number): void {
    // In place, since Redis has the file mapped.
    const offset = BigInt64Array.of(BigInt(offsetMs));
    writeFileSync(this.environment.CLOCK_OFFSET_FILE, offset, { flag: 'r+' });
  }
}
