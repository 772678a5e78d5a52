import { PacedScan } from '../paced-scan';
import { Counters } from '../counters';
import { LoadAverage } from '../../lib/load-average';
import type { CoreTimes, Metrics, Scope, ScopeReading } from '../reading';
import type { Machine } from '../sources/machine';
import { CoreThreads } from '../sources/threads';
import { memoryMetrics } from './host-scope';

/** The invoker's containers are pinned to some cores; whatever runs there counts as its load. */
export class CoresScope implements Scope {
  private readonly coreTimes = new Counters<keyof Metrics>();
  private readonly load = new LoadAverage();
  private readonly cores: ReadonlySet<number>;
  private readonly scan: PacedScan;

  constructor(
    private readonly machine: Machine,
    cores: readonly number[],
  ) {
    this.cores = new Set(cores);
    const threads = new CoreThreads(machine, this.cores);
    this.scan = new PacedScan(() => threads.scan());
  }

  async read(intervalMs: number, allCores: CoreTimes): Promise<ScopeReading> {
    const online = new Map([...allCores].filter(([core]) => this.cores.has(Number(core))));
    const memory = await this.machine.memory();
    return {
      cores: online.size || this.cores.size,
      memoryTotalBytes: memory.totalBytes,
      // The kernel reports no pressure by core, and the host's would blame one invoker for another.
      cpuPressure: undefined,
      metrics: {
        ...this.coreTimes.advance(online),
        cpu_load_avg: this.load.advance(this.scan.runnableThreads(intervalMs), intervalMs),
        ...memoryMetrics(memory),
      },
    };
  }
}
