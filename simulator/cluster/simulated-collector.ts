import { PROTOCOL_VERSION } from '../../core/protocol/controller-messages';
import {
  HOST_METRIC_NAMES,
  type HostMetrics,
  type HostSample,
} from '../../core/protocol/host-sample';
import { LoadAverage } from '../../lib/load-average';
import { BYTES_PER_MB } from '../../lib/units';
import type { CpuCounters } from './shared-cpu';
import type { SimulatedInvoker } from './simulated-invoker';

const MODELLED = ['cpu_user', 'cpu_kernel', 'cpu_idle', 'cpu_load_avg', 'memory_free'];
const UNMODELLED = HOST_METRIC_NAMES.filter((name) => !MODELLED.includes(name));
const ZEROS = Object.fromEntries(HOST_METRIC_NAMES.map((name) => [name, 0])) as HostMetrics;

/** Reports the metrics that the simulator has a model for, and marks the others as missing. */
export class SimulatedCollector {
  private previous: CpuCounters;
  private readonly loadAverage = new LoadAverage();

  constructor(private readonly invoker: SimulatedInvoker) {
    this.previous = invoker.cpu.counters();
  }

  /** Covers the time since the last sample. The cluster was idle before the episode. */
  sample(intervalMs: number): HostSample {
    const { id, cpu, pool, hardware } = this.invoker;
    const { previous } = this;
    const counters = (this.previous = cpu.counters());
    const userMs = counters.userMs - previous.userMs;
    const kernelMs = counters.kernelMs - previous.kernelMs;
    const runnableThreads = (counters.runnableThreadMs - previous.runnableThreadMs) / intervalMs;
    this.invoker.removeExpiredContainers();
    return {
      v: PROTOCOL_VERSION,
      type: 'sample',
      invoker: id,
      intervalMs,
      cores: cpu.cores,
      memoryTotalBytes: hardware.hostMemoryMb * BYTES_PER_MB,
      metrics: {
        ...ZEROS,
        cpu_user: userMs,
        cpu_kernel: kernelMs,
        cpu_idle: Math.max(0, cpu.cores * intervalMs - userMs - kernelMs),
        cpu_load_avg: this.loadAverage.advance(runnableThreads, intervalMs)!,
        memory_free: Math.max(0, hardware.hostMemoryMb - pool.usedMb) * BYTES_PER_MB,
      },
      cpuPressure: Math.min(1, (counters.contendedMs - previous.contendedMs) / intervalMs),
      missing: UNMODELLED,
      machine: hardware.machine,
    };
  }
}
