import { z } from 'zod';
import { Agenda } from '../../../lib/agenda';
import { numberSetting } from '../../policies/rule';
import { levelTerms } from '../../protocol/containers';
import type { Action } from '../../protocol/controller-messages';
import { TIMER_INTERVAL_MS, type Arrival } from '../../protocol/events';
import { MAX_FUNCTIONS } from '../../view/function-demands';
import type { TrackedCall } from '../../view/tracked-call';
import { ByAction } from '../by-action';
import { defineKeeper, type Keeper } from '../keeper';
import type { Pools } from '../pools';

const BINS = 240;
const BIN_MS = 60_000;
/** A histogram whose counts vary less than this shows no pattern. */
const LEAST_VARIATION = 2;

/** The defaults are the best of `scripts/tune-heuristics.ts` on the training traces. */
const settingsSchema = z.strictObject({
  /** The shares of idle times that may end too soon and too late. The paper's are 0.05 and 0.01. */
  head: numberSetting(0.05, 0, 1),
  tail: numberSetting(0, 0, 1),
  /** By what share both are moved outwards. The paper's is 0.1. From 1 on, nothing is unloaded. */
  margin: numberSetting(5, 0, 10),
  /** With fewer idle times than this, the container is kept for the histogram's whole range. */
  leastCalls: numberSetting(10),
});

interface IdleTimes {
  readonly action: Action;
  readonly counts: Uint32Array;
  total: number;
  sumOfSquares: number;
  controller: string;
  lastEndMs: number;
  keepUntilMs: number;
}

/**
 * The hybrid histogram (ATC 2020). Where a function's idle times show a pattern, its
 * container is unloaded after a call, reloaded just before the shortest usual time, and kept until the
 * longest. Times beyond the range are not counted, where the paper forecasts them with ARIMA.
 */
class Histogram implements Keeper {
  private readonly times = new ByAction((action): IdleTimes => ({
    ...{ action, counts: new Uint32Array(BINS), total: 0, sumOfSquares: 0 },
    ...{ controller: '', lastEndMs: NaN, keepUntilMs: 0 },
  }));
  private readonly reloads = new Agenda<IdleTimes>(TIMER_INTERVAL_MS, MAX_FUNCTIONS);

  constructor(
    private readonly pools: Pools,
    private readonly settings: z.output<typeof settingsSchema>,
  ) {}

  onArrived({ action, controller }: Arrival, nowMs: number): void {
    const times = this.times.of(action);
    const bin = Math.floor(Math.max(0, nowMs - times.lastEndMs) / BIN_MS);
    times.controller = controller;
    times.lastEndMs = NaN;
    this.reloads.delete(times);
    if (!(bin < BINS)) return;
    times.total++;
    times.sumOfSquares += 2 * times.counts[bin]!++ + 1;
  }

  onCompleted(call: Readonly<TrackedCall>, nowMs: number): void {
    const times = this.times.of(call.action);
    times.lastEndMs = nowMs;
    const copy = this.pools.leftIdleBy(call);
    if (!copy) return;
    const { reloadMs, keepMs } = this.windowOf(times);
    times.keepUntilMs = nowMs + keepMs;
    const mayUnload = reloadMs > 0 && call.action.wishes?.prepare !== false;
    if (mayUnload && this.reloads.set(times, nowMs + reloadMs)) this.pools.release(copy);
    else this.pools.keep(copy, levelTerms(0, times.keepUntilMs - copy.container.lastUsedMs));
  }

  onTimer(nowMs: number): void {
    for (const times of this.reloads.takeDue(nowMs)) {
      const { action, controller, keepUntilMs } = times;
      if (this.pools.demands.containersOf(action) > 0 || nowMs >= keepUntilMs) continue;
      const terms = levelTerms(0, keepUntilMs - nowMs);
      const order = { action, controller, terms, displacesAbove: -Infinity };
      if (!this.pools.prepare({ ...order, reason: 'rule' }, nowMs)) this.reloads.set(times, nowMs);
    }
  }

  private windowOf({ counts, total, sumOfSquares }: IdleTimes): {
    reloadMs: number;
    keepMs: number;
  } {
    const { head, tail, margin, leastCalls } = this.settings;
    const variation = Math.sqrt((BINS * sumOfSquares) / total ** 2 - 1);
    if (total < leastCalls || !(variation >= LEAST_VARIATION)) {
      return { reloadMs: 0, keepMs: BINS * BIN_MS };
    }
    let [bin, before] = [0, 0];
    for (; before + counts[bin]! <= head * total && bin < BINS - 1; bin++) before += counts[bin]!;
    const reloadMs = Math.max(0, 1 - margin) * bin * BIN_MS;
    for (; before < (1 - tail) * total; bin++) before += counts[bin]!;
    return { reloadMs, keepMs: (1 + margin) * bin * BIN_MS };
  }
}

export const histogram = defineKeeper({
  name: 'histogram',
  settings: settingsSchema,
  create: (pools, settings) => new Histogram(pools, settings),
});
