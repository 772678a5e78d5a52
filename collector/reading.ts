import type { HostMetricName } from '../core/protocol/host-sample';
import type { DeviceCounters } from './counters';

/** The metrics that one source gave for an interval. One that is absent could not be read. */
export type Metrics = Partial<Record<HostMetricName, number>>;

/** Cumulative CPU times in ms for each core that is online, by its number. Empty without /proc. */
export type CoreTimes = DeviceCounters<HostMetricName>;

/** What a scope knows of the part of the host that belongs to the invoker. */
export interface ScopeReading {
  readonly cores: number;
  readonly memoryTotalBytes: number;
  readonly cpuPressure: number | undefined;
  readonly metrics: Metrics;
}

export interface Scope {
  /** Measures the `intervalMs` since the last call. The first call only sets the baselines. */
  read(intervalMs: number, allCores: CoreTimes): Promise<ScopeReading>;
}
