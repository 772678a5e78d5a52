import type { z } from 'zod';
import { mean } from '../../../lib/statistics';
import { numberSetting } from '../../policies/rule';
import { levelTerms } from '../../protocol/containers';
import type { Arrival } from '../../protocol/events';
import type { TrackedCall } from '../../view/tracked-call';
import { ByAction } from '../by-action';
import { defineKeeper } from '../keeper';
import type { Pools } from '../pools';
import { FaasCache, greedyDualSchema } from './faascache';

const CALLS_JUDGED = 10;

const settingsSchema = greedyDualSchema.extend({
  /** It scales out while the mean wait times this exceeds the mean run. The prototype's is 0.8. */
  waitWeight: numberSetting(0.2),
});

interface Queue {
  readonly waitsMs: number[];
  calls: number;
}

/**
 * CIDRE (ASPLOS 2025). When a call finds its function's containers busy and waits have been
 * long, one more is started, and a held call takes whichever is free first. So it needs a policy that
 * holds. It evicts as FaasCache does, but a function's priority is shared among its containers.
 */
class Cidre extends FaasCache {
  protected override readonly sharesWorth = true;
  private readonly queues = new ByAction((): Queue => ({ waitsMs: [], calls: 0 }));

  constructor(
    pools: Pools,
    private readonly own: z.output<typeof settingsSchema>,
  ) {
    super(pools, own);
  }

  onPlaced({ action, waitedMs }: Readonly<TrackedCall>): void {
    const queue = this.queues.of(action);
    queue.waitsMs[queue.calls++ % CALLS_JUDGED] = waitedMs;
  }

  onArrived({ action, controller }: Arrival, nowMs: number): void {
    const queue = this.queues.of(action);
    const { runMs } = this.pools.demands.of(action.name);
    if (!(this.own.waitWeight * mean(queue.waitsMs) > runMs.value)) return;
    const copies = this.pools.copiesOf(action);
    if (copies.length === 0 || copies.some(({ invoker }) => invoker.warmSlots(action) > 0)) return;
    const terms = levelTerms(0, Infinity);
    const order = { action, controller, terms, displacesAbove: -Infinity, takesStemCell: true };
    this.pools.prepare({ ...order, reason: 'held-calls' }, nowMs);
  }
}

export const cidre = defineKeeper({
  name: 'cidre',
  settings: settingsSchema,
  create: (pools, settings) => new Cidre(pools, settings),
});
