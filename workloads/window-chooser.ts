import type { Random } from '../lib/random';
import type { Scenario } from './scenario';
import type { TraceWindow } from './window-pool';

/**
 * After this many windows have been picked over all attempts, redrawing gives way to swapping
 * single windows.
 */
const MAX_REDRAWN_WINDOWS = 20_000;
const MIN_SWAPS = 2000;
const SWAPS_PER_FUNCTION = 50;
const IDLE: TraceWindow = { calls: 0, callsByMinute: new Uint32Array(0) };

export interface Choice {
  /** One for each of the scenario's functions. */
  readonly windows: readonly TraceWindow[];
  readonly calls: number;
  readonly cpuSeconds: number;
  /** In range by chance, in range after swapping windows, or only as near as was found. */
  readonly outcome: 'drawn' | 'adjusted' | 'out-of-range';
}

/** Gives each function a random window, such that the whole is within the scenario's ranges. */
export class WindowChooser {
  private readonly cpuSecondsPerCall: readonly number[];

  constructor(
    private readonly scenario: Pick<Scenario, 'functions' | 'traffic'>,
    private readonly pool: readonly TraceWindow[],
  ) {
    this.cpuSecondsPerCall = scenario.functions.map((spec) => (spec.runMs * spec.threads) / 1000);
  }

  choose(random: Random): Choice {
    const count = this.cpuSecondsPerCall.length;
    const windows = new Array<TraceWindow>(count);
    let [calls, cpuSeconds] = [0, 0];
    for (let picked = 0; picked < MAX_REDRAWN_WINDOWS; picked += count) {
      calls = cpuSeconds = 0;
      for (let index = 0; index < count; index++) {
        const window = this.pick(random);
        windows[index] = window;
        calls += window.calls;
        cpuSeconds += window.calls * this.cpuSecondsPerCall[index]!;
      }
      if (this.distance(calls, cpuSeconds) === 0) {
        return { windows, calls, cpuSeconds, outcome: 'drawn' };
      }
    }
    return this.adjust(windows, calls, cpuSeconds, random);
  }

  /** Swaps one window at a time, and keeps each swap that leads no further from the ranges. */
  private adjust(
    windows: TraceWindow[],
    calls: number,
    cpuSeconds: number,
    random: Random,
  ): Choice {
    let distance = this.distance(calls, cpuSeconds);
    const swaps = MIN_SWAPS + SWAPS_PER_FUNCTION * windows.length;
    for (let swap = 0; swap < swaps && distance > 0; swap++) {
      const index = random.index(windows.length);
      // Leaving a function without calls is the last resort, for a trace with no quiet windows.
      const mustIdle = swap > swaps / 2 && calls > this.scenario.traffic.calls.max;
      const window = mustIdle ? IDLE : this.pick(random);
      const addedCalls = window.calls - windows[index]!.calls;
      const newCpuSeconds = cpuSeconds + addedCalls * this.cpuSecondsPerCall[index]!;
      const newDistance = this.distance(calls + addedCalls, newCpuSeconds);
      if (newDistance > distance || calls + addedCalls === 0) continue;
      windows[index] = window;
      [calls, cpuSeconds, distance] = [calls + addedCalls, newCpuSeconds, newDistance];
    }
    return { windows, calls, cpuSeconds, outcome: distance === 0 ? 'adjusted' : 'out-of-range' };
  }

  private pick(random: Random): TraceWindow {
    return this.pool[random.index(this.pool.length)]!;
  }

  /**
   * The number of calls weighs double, so that an unreachable range of CPU time cannot pull it out
   * of its own range.
   */
  private distance(calls: number, cpuSeconds: number): number {
    const { traffic } = this.scenario;
    const cpuDistance = traffic.cpuSeconds ? logDistance(cpuSeconds, traffic.cpuSeconds) : 0;
    return 2 * logDistance(calls, traffic.calls) + cpuDistance;
  }
}

function logDistance(value: number, { min, max }: { min: number; max: number }): number {
  if (value < min) return Math.log1p(min) - Math.log1p(value);
  return value > max ? Math.log1p(value) - Math.log1p(max) : 0;
}
