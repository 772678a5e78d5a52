import { containerKeyOf, isHealthTest } from '../../openwhisk/container-pool';
import { costAt } from '../../openwhisk/keep-terms';
import { isStemCell, type KeepTerms } from '../../protocol/containers';
import type { Action } from '../../protocol/controller-messages';
import type { InvokerView } from '../../view/invoker-view';
import type { Pools } from '../pools';
import type { Habits } from './habits';
import type { Preparer } from './preparer';

/** A container that had a call this lately is replaced even if its action has others. */
const IN_USE_MS = 5000;
const MAX_ORDERS_A_SECOND = 16;

interface Move {
  readonly habits: Habits;
  /** How many containers are still to be ordered. */
  lacking: number;
}

/** Prepares containers elsewhere for the actions of an invoker that is being drained. */
export class Moves {
  private readonly byInvoker = new Map<InvokerView, Move[]>();

  constructor(
    private readonly pools: Pools,
    private readonly preparer: Preparer,
    private readonly habitsOf: (action: Action) => Habits,
    private readonly termsOf: (habits: Habits, nowMs: number) => KeepTerms,
  ) {}

  /** Undefined until they have been counted. */
  actionsLeftOn(invoker: InvokerView): number | undefined {
    return this.byInvoker.get(invoker)?.length;
  }

  advance(nowMs: number): void {
    const leaving = this.pools.leavingInvokers();
    for (const invoker of this.byInvoker.keys()) {
      if (!leaving.includes(invoker)) this.byInvoker.delete(invoker);
    }
    for (const invoker of leaving) {
      const moves = this.byInvoker.get(invoker) ?? this.plan(invoker, nowMs);
      const due = moves.filter(({ lacking }) => lacking > 0).slice(0, MAX_ORDERS_A_SECOND);
      for (const move of due) this.order(move, nowMs);
      this.byInvoker.set(
        invoker,
        moves.filter((move) => !this.isOver(move)),
      );
    }
  }

  /** The cheapest to keep come first, in case room or time runs out. */
  private plan(invoker: InvokerView, nowMs: number): Move[] {
    const inUse = new Map<string, Move>();
    for (const { action, activeCalls, lastUsedMs } of invoker.containers) {
      if (isStemCell(action) || isHealthTest(action.name)) continue;
      const habits = this.habitsOf(action);
      if (habits.isRetired || !this.preparer.mayPrepare(habits.action)) continue;
      const key = containerKeyOf(action);
      const move = inUse.get(key) ?? { habits, lacking: 0 };
      if (activeCalls > 0 || nowMs - lastUsedMs < IN_USE_MS) move.lacking++;
      inUse.set(key, move);
    }
    const costOf = ({ habits }: Move): number => costAt(this.termsOf(habits, nowMs), 0);
    return [...inUse.values()]
      .map(({ habits, lacking }) => ({
        habits,
        lacking: lacking || Number(!this.hasOther(habits)),
      }))
      .filter(({ lacking }) => lacking > 0)
      .sort((a, b) => costOf(a) - costOf(b));
  }

  private hasOther({ action, controller }: Habits): boolean {
    const hosts = this.pools.hostsFor(controller, action);
    return this.pools.copiesOf(action).some(({ invoker }) => hosts.includes(invoker));
  }

  /** It waits for a host that is starting nothing, and gives up only if no host has room. */
  private order(move: Move, nowMs: number): void {
    const { pools, preparer } = this;
    const { habits } = move;
    const wanted = { reason: 'drain', terms: this.termsOf(habits, nowMs) } as const;
    const isHost = (invoker: InvokerView): boolean =>
      pools.startUpsOn(invoker) === 0 || pools.hasCoreToSpare(invoker, nowMs);
    while (move.lacking > 0 && preparer.prepare(habits, wanted, nowMs, isHost)) move.lacking--;
    if (pools.hostsFor(habits.controller, habits.action).every(isHost)) move.lacking = 0;
  }

  private isOver({ habits, lacking }: Move): boolean {
    const { ordered, preparing } = this.pools.comingFor(habits.action);
    return lacking + ordered + preparing === 0;
  }
}
