import { Counters } from '../counters';
import type { Metrics, Scope, ScopeReading } from '../reading';
import type { HostMemory, Machine } from '../sources/machine';
import { Pressure } from '../sources/pressure';
import { readCoreTimes } from '../sources/proc';

/** The invoker has the machine to itself. */
export class HostScope implements Scope {
  private readonly coreTimes = new Counters<keyof Metrics>();
  private readonly pressure = new Pressure();
  private previousCores: number | undefined;

  constructor(private readonly machine: Machine) {}

  async read(intervalMs: number): Promise<ScopeReading> {
    const { machine } = this;
    const byCore = this.coreTimes.advance(readCoreTimes(machine));
    const cpuPressure = this.pressure.advance(machine.readText('/proc/pressure/cpu'), intervalMs);
    const [{ cores, times }, memory] = await Promise.all([machine.cpu(), machine.memory()]);
    // systeminformation subtracts sums over cores, which jump when one goes on or off line.
    const hasSameCores = cores === this.previousCores;
    this.previousCores = cores;
    return {
      cores,
      memoryTotalBytes: memory.totalBytes,
      cpuPressure,
      metrics: {
        ...(hasSameCores ? { ...times, cpu_softirq: byCore.cpu_softirq } : byCore),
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
