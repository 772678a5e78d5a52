import { z } from 'zod';
import { Fifo } from '../../../lib/fifo';
import { numberSetting } from '../../policies/rule';
import { levelTerms } from '../../protocol/containers';
import type { Action } from '../../protocol/controller-messages';
import type { Arrival } from '../../protocol/events';
import type { TrackedCall } from '../../view/tracked-call';
import { ByAction } from '../by-action';
import { defineKeeper, type Keeper } from '../keeper';
import type { Pools } from '../pools';

const STEP_MS = 2000;
const PANIC = { windowMs: 6000, ratio: 2, lastsMs: 60_000 };
const ZERO_GRACE_MS = 30_000;
const UNTIL_RELEASED = levelTerms(0, Infinity);

/** The defaults are the best of `scripts/tune-heuristics.ts` on the training traces. */
const settingsSchema = z.strictObject({
  /** Knative's own are 60,000 and 0.7. */
  windowMs: numberSetting(3_600_000, PANIC.windowMs, 3_600_000),
  utilisation: numberSetting(0.3, 0.01, 1),
});

/** The mean number of a function's calls that were waiting or running, over a sliding window. */
class Concurrency {
  private readonly steps = new Fifo<{ endMs: number; busyMs: number }>();
  private busyMs = 0;
  private firstMs: number | undefined = undefined;

  constructor(private readonly windowMs: number) {}

  add(busyMs: number, endMs: number): void {
    this.firstMs ??= endMs - STEP_MS;
    this.steps.push({ endMs, busyMs });
    this.busyMs += busyMs;
  }

  at(nowMs: number): number {
    while (this.steps.size > 0 && this.steps.at(0)!.endMs <= nowMs - this.windowMs) {
      this.busyMs -= this.steps.shift()!.busyMs;
    }
    // Knative too divides by less until the window has filled.
    return this.steps.size > 0 ? this.busyMs / Math.min(this.windowMs, nowMs - this.firstMs!) : 0;
  }
}

interface Revision {
  readonly action: Action;
  readonly stable: Concurrency;
  readonly panic: Concurrency;
  controller: string;
  /** Those that have arrived and not completed. */
  calls: number;
  /** Their time since the last step, up to `countedToMs`. */
  busyMs: number;
  countedToMs: number;
  lastCallMs: number;
  panicUntilMs: number;
}

/**
 * Knative's autoscaler. It wants as many containers as the mean concurrency needs, at once more in a
 * panic, and none after a silent window. It starts them in free memory, and releases up to half a step.
 */
class Knative implements Keeper {
  private readonly revisions = new ByAction((action): Revision => ({
    action,
    stable: new Concurrency(this.settings.windowMs),
    panic: new Concurrency(PANIC.windowMs),
    ...{ controller: '', calls: 0, busyMs: 0, countedToMs: 0, lastCallMs: 0, panicUntilMs: 0 },
  }));
  private readonly active = new Set<Revision>();
  private steppedAtMs = -Infinity;

  constructor(
    private readonly pools: Pools,
    private readonly settings: z.output<typeof settingsSchema>,
  ) {}

  onArrived({ action, controller }: Arrival, nowMs: number): void {
    const revision = this.revisions.of(action);
    revision.controller = controller;
    revision.lastCallMs = nowMs;
    count(revision, 1, nowMs);
    this.active.add(revision);
  }

  onCompleted(call: Readonly<TrackedCall>, nowMs: number): void {
    const revision = this.revisions.of(call.action);
    revision.lastCallMs = nowMs;
    count(revision, -1, nowMs);
    const copy = this.pools.leftIdleBy(call);
    if (copy) this.pools.keep(copy, UNTIL_RELEASED);
  }

  onTimer(nowMs: number): void {
    if (nowMs - this.steppedAtMs < STEP_MS) return;
    this.steppedAtMs = nowMs;
    for (const revision of this.active) this.scale(revision, nowMs);
  }

  private scale(revision: Revision, nowMs: number): void {
    const { action, controller } = revision;
    const have = this.pools.demands.containersOf(action);
    const wanted = this.wantedBy(revision, have, nowMs);
    if (wanted === 0 && have === 0) this.active.delete(revision);
    if (wanted > have) {
      const order = { action, controller, terms: UNTIL_RELEASED, displacesAbove: Infinity };
      for (let more = wanted - have; more > 0; more--) {
        if (!this.pools.prepare({ ...order, reason: 'rule' }, nowMs)) break;
      }
    } else if (wanted < have) {
      const idle = this.pools.copiesOf(action).filter((one) => one.container.activeCalls === 0);
      const surplus = have - Math.max(wanted, Math.floor(have / 2));
      for (const copy of idle.slice(-surplus)) this.pools.release(copy);
    }
  }

  private wantedBy(revision: Revision, have: number, nowMs: number): number {
    const { action, stable, panic, lastCallMs } = revision;
    // A call that was refused never completes.
    count(revision, nowMs - lastCallMs > 2 * action.timeoutMs ? -revision.calls : 0, nowMs);
    const { busyMs } = revision;
    const { windowMs, utilisation } = this.settings;
    for (const window of busyMs > 0 ? [stable, panic] : []) window.add(busyMs, nowMs);
    revision.busyMs = 0;
    const each = utilisation * action.maxConcurrent;
    const [calmly, inPanic] = [stable.at(nowMs) / each, panic.at(nowMs) / each];
    if (Math.ceil(inPanic) >= PANIC.ratio * Math.max(1, have)) {
      revision.panicUntilMs = nowMs + PANIC.lastsMs;
    }
    if (nowMs < revision.panicUntilMs) return Math.ceil(Math.max(calmly, inPanic, have));
    const isInGrace = nowMs - lastCallMs < windowMs + ZERO_GRACE_MS;
    return Math.max(Math.ceil(calmly), isInGrace ? Math.min(1, have) : 0);
  }
}

function count(revision: Revision, moreCalls: number, nowMs: number): void {
  revision.busyMs += revision.calls * (nowMs - revision.countedToMs);
  revision.countedToMs = nowMs;
  revision.calls = Math.max(0, revision.calls + moreCalls);
}

export const knative = defineKeeper({
  name: 'knative',
  settings: settingsSchema,
  create: (pools, settings) => new Knative(pools, settings),
});
