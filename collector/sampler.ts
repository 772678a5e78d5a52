import { VERSION } from '../adapters/process/version';
import { PROTOCOL_VERSION } from '../core/protocol/controller-messages';
import {
  HOST_METRIC_NAMES,
  type HostMetricName,
  type HostMetrics,
  type HostSample,
} from '../core/protocol/host-sample';
import type { MachineFacts } from '../core/protocol/machine-facts';
import { Counters } from './counters';
import type { Metrics, Scope } from './reading';
import type { Machine } from './sources/machine';
import type { HardwareCounts } from './sources/perf';
import { Pressure } from './sources/pressure';
import { readDisks, readInterfaces, readStat } from './sources/proc';

export interface SamplerOptions {
  readonly invoker: number;
  readonly machine: Machine;
  readonly scope: Scope;
  readonly facts?: MachineFacts;
  readonly hardwareCounts?: () => HardwareCounts;
  /** A monotonic clock. */
  readonly nowMs: () => number;
}

/** Joins a scope's metrics and the host-wide ones into samples that are always valid. */
export class Sampler {
  // These are always counted for the whole host, whatever the scope.
  private readonly switches = new Counters<HostMetricName>();
  private readonly disks = new Counters<HostMetricName>();
  private readonly interfaces = new Counters<HostMetricName>();
  private readonly pressures = { memory: new Pressure(), io: new Pressure() };
  private previousMs: number;

  private constructor(private readonly options: SamplerOptions) {
    this.previousMs = options.nowMs();
  }

  /** Reads every counter once, so that the first sample covers the time from now. */
  static async start(options: SamplerOptions): Promise<Sampler> {
    const sampler = new Sampler(options);
    await sampler.sample();
    return sampler;
  }

  /** Covers the time since the last sample. */
  async sample(): Promise<HostSample> {
    const { invoker, machine, scope, facts } = this.options;
    const nowMs = this.options.nowMs();
    const intervalMs = Math.max(1, Math.round(nowMs - this.previousMs));
    this.previousMs = nowMs;

    const stat = readStat(machine);
    const reading = await scope.read(intervalMs, stat.cores);
    const values: Metrics = {
      ...reading.metrics,
      ...this.switches.advance(stat.switches),
      ...this.disks.advance(readDisks(machine)),
      ...this.interfaces.advance(readInterfaces(machine)),
    };
    const metrics = {} as HostMetrics;
    const missing: HostMetricName[] = [];
    for (const name of HOST_METRIC_NAMES) {
      const value = values[name] ?? NaN;
      const isKnown = Number.isFinite(value) && value >= 0;
      metrics[name] = isKnown ? rounded(value) : 0;
      if (!isKnown) missing.push(name);
    }
    return {
      v: PROTOCOL_VERSION,
      type: 'sample',
      invoker,
      intervalMs,
      cores: reading.cores,
      memoryTotalBytes: reading.memoryTotalBytes,
      metrics,
      cpuPressure: roundedOrNull(reading.cpuPressure),
      interference: this.interference(intervalMs),
      missing,
      ...(facts && { machine: facts }),
      version: VERSION,
    };
  }

  private interference(intervalMs: number): HostSample['interference'] {
    const { machine, hardwareCounts } = this.options;
    const pressureOf = (resource: 'memory' | 'io'): number | undefined =>
      this.pressures[resource].advance(machine.readText(`/proc/pressure/${resource}`), intervalMs);
    const counts = hardwareCounts?.();
    return {
      memoryPressure: roundedOrNull(pressureOf('memory')),
      ioPressure: roundedOrNull(pressureOf('io')),
      instructionsPerCycle: roundedOrNull(counts?.instructionsPerCycle),
      cacheMissesPerSecond: roundedOrNull(counts?.cacheMissesPerSecond),
    };
  }
}

function roundedOrNull(value: number | null | undefined): number | null {
  return typeof value === 'number' ? rounded(value) : null;
}

function rounded(value: number): number {
  return Number.isInteger(value) ? value : Math.round(value * 1000) / 1000;
}
