import { Counters } from '../counters';
import type { CoreTimes, Metrics, Scope, ScopeReading } from '../reading';
import type { HostMemory, Machine } from '../sources/machine';
import { Pressure } from '../sources/pressure';

/** The invoker has the machine to itself. */
export class HostScope implements Scope {
  private readonly coreTimes = new Counters<keyof Metrics>();
  private readonly pressure = new Pressure();

  constructor(private readonly machine: Machine) {}

  async read(intervalMs: number, allCores: CoreTimes): Promise<ScopeReading> {
    const { machine } = this;
    const byCore = this.coreTimes.advance(allCores);
    const cpuPressure = this.pressure.advance(machine.readText('/proc/pressure/cpu'), intervalMs);
    const { cores, times } =
      allCores.size > 0 ? { cores: allCores.size, times: byCore } : await machine.cpu();
    const memory = await machine.memory();
    return {
      cores,
      memoryTotalBytes: memory.totalBytes,
      cpuPressure,
      metrics: {
        ...times,
        cpu_load_avg: machine.loadAverage(),
        ...memoryMetrics(memory),
      },
    };
  }
}

export function memoryMetrics(memory: HostMemory): Metrics {
  return {
    memory_free: memory.freeBytes,
    memory_buffers: memory.buffersBytes,
    memory_cached: memory.cachedBytes,
  };
}
