import { RecentMap } from '../../../lib/recent-map';
import { containerKeyOf, isHealthTest } from '../../openwhisk/container-pool';
import { costAt } from '../../openwhisk/keep-terms';
import { isStemCell, type KeepTerms } from '../../protocol/containers';
import { TIMER_INTERVAL_MS } from '../../protocol/events';
import type { InvokerView } from '../../view/invoker-view';
import type { Pools } from '../pools';
import type { Habits } from './habits';
import type { Preparer } from './preparer';
import { costOf } from './terms';

/** It takes a restarted invoker some of this to become healthy. */
const NEW_FOR_MS = 120_000;
const MAX_ACTIONS = 1024;
const MAX_ORDERS_A_SECOND = 16;
/** An action whose next call is further off is left to start cold, or to its appointment. */
const LONGEST_WAIT_MS = 120_000;

/** Fills the free memory of an invoker that has just come up, with actions that have no container. */
export class NewInvokers {
  private readonly newUntilMs = new Map<InvokerView, number>();
  private readonly lately = new RecentMap<Habits>(MAX_ACTIONS);
  private readonly epochs = new WeakMap<InvokerView, number>();
  /** One that failed would fail again, and use up its namespace's budget. */
  private tried = new WeakSet<Habits>();

  constructor(
    private readonly pools: Pools,
    private readonly preparer: Preparer,
    private readonly termsOf: (habits: Habits, nowMs: number) => KeepTerms,
  ) {}

  noteCompleted(habits: Habits): void {
    if (this.preparer.mayPrepare(habits.action))
      this.lately.set(containerKeyOf(habits.action), habits);
  }

  noteListed(invoker: InvokerView, nowMs: number): void {
    const isEmpty = invoker.containers.every(
      ({ action }) => isStemCell(action) || isHealthTest(action.name),
    );
    const { epoch } = invoker.reported!;
    const isNew = isEmpty && epoch !== this.epochs.get(invoker);
    this.epochs.set(invoker, epoch);
    if (!isNew) return;
    this.newUntilMs.set(invoker, nowMs + NEW_FOR_MS);
    this.tried = new WeakSet();
  }

  fill(nowMs: number): void {
    for (const [invoker, untilMs] of this.newUntilMs) {
      if (nowMs > untilMs) this.newUntilMs.delete(invoker);
    }
    if (this.newUntilMs.size === 0) return;
    const isHost = (invoker: InvokerView): boolean =>
      this.newUntilMs.has(invoker) && this.pools.hasCoreToSpare(invoker, nowMs);
    for (const { habits, terms } of this.homeless(nowMs).slice(0, MAX_ORDERS_A_SECOND)) {
      const wanted = { reason: 'new-invoker', terms, displacesAbove: Infinity } as const;
      if (this.preparer.prepare(habits, wanted, nowMs, isHost)) this.tried.add(habits);
    }
  }

  /** The cheapest to keep come first. */
  private homeless(nowMs: number): { habits: Habits; terms: KeepTerms }[] {
    const { demands } = this.pools;
    const found = this.lately.entries().flatMap(([, habits]) => {
      const { action, lastArrivalMs } = habits;
      // A call that has only just arrived is about to start its own.
      const isQuiet = nowMs - lastArrivalMs >= TIMER_INTERVAL_MS;
      if (!isQuiet || this.tried.has(habits) || demands.containersOf(action) > 0) return [];
      const terms = this.termsOf(habits, nowMs);
      const cost = costAt(terms, 0);
      const isDue = cost < costOf(action, demands.of(action.name), LONGEST_WAIT_MS);
      return isDue && this.pools.comingFor(action).ordered === 0 ? [{ habits, terms, cost }] : [];
    });
    return found.sort((a, b) => a.cost - b.cost);
  }
}
