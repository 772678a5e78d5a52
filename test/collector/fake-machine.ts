import { readCollectorConfig } from '../../collector/config';
import type { Metrics } from '../../collector/reading';
import { Sampler } from '../../collector/sampler';
import { chooseScope } from '../../collector/scopes/choose-scope';
import type { Machine } from '../../collector/sources/machine';
import type { HostSample } from '../../core/protocol/host-sample';

export const MB = 2 ** 20;

/** A machine whose kernel files are entries of a map. */
export class FakeMachine implements Machine {
  readonly files = new Map<string, string>();
  cores = 4;
  cpuTimes: Metrics = {};
  availableBytes = 6000 * MB;

  constructor() {
    this.setCoreTicks({ 0: [], 1: [], 2: [], 3: [] });
  }

  write(files: Record<string, string | number>, folder = ''): this {
    for (const [path, text] of Object.entries(files)) this.files.set(folder + path, `${text}\n`);
    return this;
  }

  remove(prefix: string): void {
    for (const path of this.files.keys()) if (path.startsWith(prefix)) this.files.delete(path);
  }

  /** Each core's leading columns of /proc/stat; the others are 0. */
  setCoreTicks(cores: Record<number, number[]>, contextSwitches = 0): void {
    const lines = Object.entries(cores).map(
      ([core, ticks]) => `cpu${core} ${[...ticks, ...Array(10).fill(0)].slice(0, 10).join(' ')}`,
    );
    this.write({ '/proc/stat': `cpu  9 9 9 9\n${lines.join('\n')}\nctxt ${contextSwitches}` });
  }

  addProcess(id: number, threads: { state: string; core?: number }[], ticks = 0): void {
    threads.forEach(({ state, core = 0 }, index) => {
      const fields = Object.assign(Array(50).fill(0), {
        0: state,
        11: ticks,
        17: threads.length,
        36: core,
      });
      const stat = `${id + index} (an) R (odd name) ${fields.join(' ')}`;
      this.write({ [`/proc/${id}/task/${id + index}/stat`]: stat });
      if (index === 0) this.write({ [`/proc/${id}/stat`]: stat });
    });
  }

  readText(path: string) {
    return this.files.get(path);
  }

  subfolders(path: string) {
    const below = [...this.files.keys()]
      .filter((file) => file.startsWith(`${path}/`))
      .map((file) => file.slice(path.length + 1).split('/'));
    return [...new Set(below.filter((parts) => parts.length > 1).map((parts) => parts[0]!))];
  }

  async cpu() {
    return { cores: this.cores, times: this.cpuTimes };
  }

  async memory() {
    return {
      totalBytes: 8000 * MB,
      freeBytes: 5000 * MB,
      availableBytes: this.availableBytes,
      buffersBytes: 100 * MB,
      cachedBytes: 900 * MB,
    };
  }

  loadAverage() {
    return 7.5;
  }
}

/** Gives a function that lets time pass and takes a sample. */
export async function startSampling(
  machine: Machine,
  variables: Record<string, string> = {},
): Promise<(elapsedMs?: number) => Promise<HostSample>> {
  let clockMs = 0;
  const scope = chooseScope(readCollectorConfig(variables), machine);
  const sampler = await Sampler.start({ invoker: 3, machine, scope, nowMs: () => clockMs });
  return (elapsedMs = 1000) => {
    clockMs += elapsedMs;
    return sampler.sample();
  };
}
