import { Counters } from '../counters';
import { LoadAverage } from '../../core/load-average';
import type { Metrics, Scope, ScopeReading } from '../reading';
import type { Machine } from '../sources/machine';
import { readCoreTimes } from '../sources/proc';
import { CoreThreads } from '../sources/threads';
import { memoryMetrics } from './host-scope';

/** A scan reads a file for every process, so it is as rare as the kernel's own count. */
const SCAN_PERIOD_MS = 5000;

/** The invoker's containers are pinned to some cores; whatever runs there counts as its load. */
export class CoresScope implements Scope {
  private readonly coreTimes = new Counters<keyof Metrics>();
  private readonly load = new LoadAverage();
  private readonly cores: ReadonlySet<number>;
  private readonly threads: CoreThreads;
  private runnableThreads: number | undefined;
  private sinceScanMs = Infinity;

  constructor(
    private readonly machine: Machine,
    cores: readonly number[],
  ) {
    this.cores = new Set(cores);
    this.threads = new CoreThreads(machine, this.cores);
  }

  async read(intervalMs: number): Promise<ScopeReading> {
    const online = new Map(
      [...readCoreTimes(this.machine)].filter(([core]) => this.cores.has(Number(core))),
    );
    this.sinceScanMs += intervalMs;
    if (this.sinceScanMs >= SCAN_PERIOD_MS) {
      this.runnableThreads = this.threads.countRunnable();
      this.sinceScanMs = 0;
    }
    const memory = await this.machine.memory();
    return {
      cores: online.size || this.cores.size,
      memoryTotalBytes: memory.totalBytes,
      // The kernel reports no pressure by core, and the host's would blame one invoker for another.
      cpuPressure: undefined,
      metrics: {
        ...this.coreTimes.advance(online),
        cpu_load_avg: this.load.advance(this.runnableThreads, intervalMs),
        ...memoryMetrics(memory),
      },
    };
  }
}
