import { LoadAverage } from '../../lib/load-average';
import { MIN_CORES } from '../../core/protocol/host-sample';
import { Counters } from '../counters';
import { PacedScan } from '../paced-scan';
import type { CoreTimes, Metrics, Scope, ScopeReading } from '../reading';
import { openCgroup, type Cgroup } from '../sources/cgroup';
import type { Machine } from '../sources/machine';
import { Pressure } from '../sources/pressure';
import { CgroupThreads } from '../sources/threads';

export interface CgroupScopeOptions {
  readonly root: string;
  readonly path: string;
  /** The cores that the group's containers are pinned to, if the group itself does not say. */
  readonly cores?: readonly number[];
  /** The memory that the invoker may fill, if the group itself has no limit. */
  readonly memoryBytes?: number;
}

/** The kernel charges these to cores and not to groups, so a group bears its cores' share. */
const SHARED_TIME_NAMES = ['cpu_iowait', 'cpu_irq', 'cpu_softirq', 'cpu_steal'] as const;

/** The invoker's containers run under one control group, which is shown as a small machine. */
export class CgroupScope implements Scope {
  private readonly groupTimes = new Counters<'userMs' | 'kernelMs'>();
  private readonly coreTimes = new Counters<keyof Metrics>();
  private readonly pressure = new Pressure();
  private readonly load = new LoadAverage();
  private readonly group: Cgroup;
  private readonly scan: PacedScan;

  constructor(
    private readonly machine: Machine,
    private readonly options: CgroupScopeOptions,
  ) {
    this.group = openCgroup(machine, options.root, options.path);
    const threads = new CgroupThreads(machine);
    this.scan = new PacedScan(() => threads.scan(this.group));
  }

  async read(intervalMs: number, allCores: CoreTimes): Promise<ScopeReading> {
    const { group } = this;
    const { cores, times, stolenMs = 0 } = this.readCpu(intervalMs, allCores);
    const cpuPressure = this.pressure.advance(group.pressureText(), intervalMs);
    // Other processes add to the load by the CPU time that they took, since the number of their
    // threads says little about that.
    const ownThreads = this.scan.runnableThreads(intervalMs);
    const threads = ownThreads === undefined ? undefined : ownThreads + stolenMs / intervalMs;
    const load = this.load.advance(threads, intervalMs);
    const { usedBytes, cachedBytes, limitBytes } = group.memory();
    const host = await this.machine.memory();
    const totalBytes = Math.min(limitBytes, this.options.memoryBytes ?? Infinity, host.totalBytes);
    return {
      cores,
      memoryTotalBytes: totalBytes,
      cpuPressure,
      metrics: {
        ...times,
        cpu_load_avg: load,
        // The group cannot use the room under its limit once the host has run out of memory.
        memory_free: Math.max(0, Math.min(totalBytes - usedBytes, host.availableBytes)),
        // A group's buffers are part of its page cache.
        memory_buffers: Number.isNaN(cachedBytes) ? undefined : 0,
        memory_cached: cachedBytes,
      },
    };
  }

  private readCpu(
    intervalMs: number,
    allCores: CoreTimes,
  ): { cores: number; times: Metrics; stolenMs?: number } {
    const pinned = this.options.cores;
    const online = new Map(
      [...allCores].filter(([core]) => pinned?.includes(Number(core)) ?? true),
    );
    const onlineCores = online.size || (pinned?.length ?? 1);
    const cores = Math.max(MIN_CORES, Math.min(this.group.coreLimit(), onlineCores));
    // If the group may use all of the listed cores, whatever else runs on them takes time from it.
    const ownsCores = pinned !== undefined && cores >= onlineCores;

    const byCore = this.coreTimes.advance(online);
    const times: Metrics = {};
    let sharedMs = 0;
    for (const name of SHARED_TIME_NAMES) {
      const coreMs = byCore[name];
      if (coreMs === undefined) continue;
      times[name] = (coreMs * cores) / onlineCores;
      sharedMs += times[name];
    }

    const { userMs, kernelMs } = this.groupTimes.advance(new Map([['', this.group.cpuTimes()]]));
    if (userMs === undefined || kernelMs === undefined) return { cores, times };
    const unusedMs = Math.max(0, cores * intervalMs - userMs - kernelMs - sharedMs);
    const idleMs = Math.min(unusedMs, (ownsCores ? byCore.cpu_idle : undefined) ?? Infinity);
    const stolenMs = unusedMs - idleMs;
    if (stolenMs > 0) times.cpu_steal = (times.cpu_steal ?? 0) + stolenMs;
    // A group's user time includes its nice time.
    const own = { cpu_user: userMs, cpu_nice: 0, cpu_kernel: kernelMs, cpu_idle: idleMs };
    return { cores, times: { ...times, ...own }, stolenMs };
  }
}
