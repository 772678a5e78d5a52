import { z } from 'zod';
import type { Container } from '../../openwhisk/container-pool';
import { numberSetting } from '../../policies/rule';
import { levelTerms } from '../../protocol/containers';
import type { Action } from '../../protocol/controller-messages';
import type { PoolChange } from '../../protocol/pool-reports';
import type { InvokerView } from '../../view/invoker-view';
import type { TrackedCall } from '../../view/tracked-call';
import { defineKeeper, type Keeper } from '../keeper';
import type { Pools } from '../pools';

/** The defaults are the best of `scripts/tune-heuristics.ts` on the training traces. */
export const greedyDualSchema = z.strictObject({
  /** A function's uses count with this exponent. The paper's is 1. */
  usesExponent: numberSetting(0.5, 0, 1),
});

/**
 * FaasCache's greedy-dual rule (ASPLOS 2021). Each use gives a function's containers on that
 * invoker the priority clock + uses x start-up / MB. The lowest is evicted first and sets the invoker's
 * clock, and none expires.
 */
export class FaasCache implements Keeper {
  /** Whether a function's term is divided among its containers on the invoker. */
  protected readonly sharesWorth: boolean = false;
  private readonly clocks = new WeakMap<InvokerView, number>();
  private readonly uses = new WeakMap<Container, number>();

  constructor(
    protected readonly pools: Pools,
    private readonly settings: z.output<typeof greedyDualSchema>,
  ) {}

  /** By then the view has learned the call's start-up time. */
  onSettled(call: Readonly<TrackedCall>): void {
    if (call.container) this.uses.set(call.container, this.usesOf(call.container) + 1);
    const copy = this.pools.leftIdleBy(call);
    if (copy) this.prioritise(copy.invoker, call.action);
  }

  onPoolChange(change: PoolChange, invoker: InvokerView, container: Container): void {
    if (change.is === 'ready') this.prioritise(invoker, container.action);
    if (change.is !== 'gone' || change.loss !== 'evicted' || !container.terms) return;
    this.clocks.set(invoker, -container.terms.costs[0]!);
  }

  private prioritise(invoker: InvokerView, action: Action): void {
    const copies = this.pools.copiesOf(action).filter((copy) => copy.invoker === invoker);
    const uses = copies.reduce((total, { container }) => total + this.usesOf(container), 0);
    const { startMs } = this.pools.demands.of(action.name);
    const worth = (uses ** this.settings.usesExponent * startMs.value) / action.memoryMb;
    const priority =
      (this.clocks.get(invoker) ?? 0) + worth / (this.sharesWorth ? copies.length : 1);
    const terms = levelTerms(-priority, Infinity);
    for (const copy of copies) this.pools.keep(copy, terms);
  }

  private usesOf(container: Container): number {
    return this.uses.get(container) ?? 0;
  }
}

export const faascache = defineKeeper({
  name: 'faascache',
  settings: greedyDualSchema,
  create: (pools, settings) => new FaasCache(pools, settings),
});
