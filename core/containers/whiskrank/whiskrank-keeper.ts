import { Agenda } from '../../../lib/agenda';
import { isHealthTest, type Container } from '../../openwhisk/container-pool';
import type { PlacementRequest } from '../../policies/policy';
import { isStemCell, type KeepTerms } from '../../protocol/containers';
import { TIMER_INTERVAL_MS, type Arrival, type EventOf } from '../../protocol/events';
import type { PoolChange } from '../../protocol/pool-reports';
import { MAX_FUNCTIONS, type FunctionDemand } from '../../view/function-demands';
import type { InvokerView } from '../../view/invoker-view';
import type { TrackedCall } from '../../view/tracked-call';
import { ByAction } from '../by-action';
import { defineKeeper, type Keeper, type KeeperRule } from '../keeper';
import type { Copy, Pools } from '../pools';
import type { Appointment } from './appointments';
import { Habits } from './habits';
import { holdsForContainer } from './held-queues';
import { Moves } from './moves';
import { NewInvokers } from './new-invokers';
import { NextSteps } from './next-steps';
import { Preparer } from './preparer';
import { settingsSchema, type Settings } from './settings';
import { StemCellStock } from './stem-cell-stock';
import { leadMsOf, leadTermsOf, spareTermsOf } from './terms';
import { RETIRED_TERMS, Versions } from './versions';

/**
 * Keeps the containers that save the most delay for their memory, by a forecast of each action's next
 * call. Ahead of a regular caller it resumes the container, or prepares one if it may.
 */
class WhiskRankKeeper implements Keeper {
  private readonly habits = new ByAction((action) => new Habits(action));
  private readonly preparations = new Agenda<Habits>(TIMER_INTERVAL_MS, MAX_FUNCTIONS);
  private readonly preparer: Preparer;
  private readonly stemCells: StemCellStock;
  private readonly nextSteps: NextSteps;
  private readonly versions: Versions;
  private readonly newInvokers: NewInvokers;
  private readonly moves: Moves;

  constructor(
    private readonly pools: Pools,
    private readonly settings: Settings,
    preparesByDefault: boolean,
  ) {
    const preparer = (this.preparer = new Preparer(pools, preparesByDefault));
    this.stemCells = new StemCellStock(pools, settings.stemCellWorth);
    this.nextSteps = new NextSteps(pools.demands, preparer, settings.leastChance);
    this.versions = new Versions(pools, preparer);
    this.newInvokers = new NewInvokers(pools, preparer, (...of) => this.termsFrom(...of));
    this.moves = new Moves(
      pools,
      preparer,
      (action) => this.habits.of(action),
      (...of) => this.termsFrom(...of),
    );
  }

  onArrived({ action, controller }: Arrival, nowMs: number): void {
    const habits = this.habits.of(action);
    this.versions.noteArrival(habits, nowMs);
    habits.noteArrival(controller, nowMs);
    this.preparer.earn(action);
  }

  holdsInstead(request: PlacementRequest, id: number): boolean {
    const { action } = request;
    const { pools, preparer } = this;
    if (!preparer.mayPrepare(action)) return false;
    return holdsForContainer(this.habits.of(action), request, id, pools, preparer);
  }

  actionsLeftOn(invoker: InvokerView): number | undefined {
    return this.moves.actionsLeftOn(invoker);
  }

  onPlaced({ action, placedAtMs }: Readonly<TrackedCall>, { lineage }: EventOf<'placed'>): void {
    const habits = this.habits.of(action);
    this.versions.notePlaced(habits, placedAtMs);
    if (lineage) this.nextSteps.notePlaced(habits, lineage, placedAtMs);
  }

  onCompleted(call: Readonly<TrackedCall>, nowMs: number): void {
    const habits = this.habits.of(call.action);
    habits.prepared = undefined;
    this.planPreparation(habits, nowMs);
    this.newInvokers.noteCompleted(habits);
    const copy = this.pools.leftIdleBy(call);
    if (copy) this.setTerms(habits, copy);
  }

  onListed(invoker: InvokerView, nowMs: number): void {
    this.newInvokers.noteListed(invoker, nowMs);
    for (const container of invoker.containers.toSorted((a, b) => b.lastUsedMs - a.lastUsedMs)) {
      if (isStemCell(container.action) || isHealthTest(container.action.name)) continue;
      this.setTerms(this.habits.of(container.action), { invoker, container }, container.lastUsedMs);
    }
  }

  onPoolChange(
    change: PoolChange,
    invoker: InvokerView,
    container: Container,
    nowMs: number,
  ): void {
    if (isStemCell(container.action) || isHealthTest(container.action.name)) return;
    const habits = this.habits.of(container.action);
    if (change.is === 'started') {
      const { prepared } = habits;
      habits.staysPut ||= prepared?.id !== undefined && prepared.activeCalls === 0;
      this.stemCells.noteColdStart(invoker, container.action, habits.controller, nowMs);
    } else if (change.is === 'preparing') {
      if (change.reason === 'held-calls') {
        this.stemCells.noteColdStart(invoker, container.action, habits.controller, nowMs);
      }
      if (habits.lead?.container.id !== undefined) return;
      habits.lead = { invoker, container };
      if (change.reason === 'appointment') habits.prepared = container;
    } else if (change.is === 'gone' && habits.lead?.container === container && !habits.isRetired) {
      const lead = (habits.lead = this.pools.copiesOf(container.action)[0]);
      if (lead) this.pools.keep(lead, this.termsFrom(habits, lead.container.lastUsedMs));
    }
  }

  onTimer(nowMs: number): void {
    for (const habits of this.preparations.takeDue(nowMs)) {
      this.prepare(habits, nowMs);
      this.planPreparation(habits, nowMs + TIMER_INTERVAL_MS);
    }
    this.moves.advance(nowMs);
    this.newInvokers.fill(nowMs);
    this.stemCells.review(nowMs);
  }

  /** `lastUsedMs` is given where the container's last call need not be the action's. */
  private setTerms(habits: Habits, copy: Copy, lastUsedMs?: number): void {
    if (habits.isRetired) return this.pools.keep(copy, RETIRED_TERMS);
    const { lead } = habits;
    if (lead?.container.id !== undefined && lead.container !== copy.container) {
      if (lead.container.lastUsedMs > copy.container.lastUsedMs) return this.spare(habits, copy);
      this.spare(habits, lead);
    }
    habits.lead = copy;
    const terms =
      lastUsedMs === undefined ? this.leadTermsOf(habits) : this.termsFrom(habits, lastUsedMs);
    this.pools.keep(copy, terms);
  }

  private prepare(habits: Habits, nowMs: number): void {
    // The agenda may be a tick early, and the terms are to hold from the start of the lead.
    const terms = this.termsFrom(habits, nowMs + TIMER_INTERVAL_MS / 2);
    this.preparer.topUp(habits, 1, { reason: 'appointment', terms }, nowMs);
  }

  /** Notes the first likely appointment whose start-up is still to come. */
  private planPreparation(habits: Habits, afterMs: number): void {
    if (!this.preparer.mayPrepare(habits.action)) return;
    const baseMs = habits.lastArrivalMs - leadMsOf(this.demandOf(habits)) + TIMER_INTERVAL_MS;
    const next = habits.forecast.appointments.find(
      (one) => baseMs + one.fromMs >= afterMs && this.isLikely(habits, one),
    );
    if (next) this.preparations.set(habits, baseMs + next.fromMs);
    else this.preparations.delete(habits);
  }

  private isLikely({ forecast, isRetired }: Habits, appointment: Appointment): boolean {
    return !isRetired && forecast.chanceOf(appointment) >= this.settings.leastChance;
  }

  private spare(habits: Habits, copy: Copy): void {
    const { spareWorth } = this.settings;
    habits.spareTerms ??= spareTermsOf(
      habits,
      this.demandOf(habits),
      spareWorth,
      this.runningWaitMsOf(habits),
    );
    this.pools.keep(copy, habits.spareTerms);
  }

  private leadTermsOf(habits: Habits): KeepTerms {
    const mayPrepare = this.preparer.mayPrepare(habits.action);
    const isLikely = (appointment: Appointment): boolean => this.isLikely(habits, appointment);
    return (habits.leadTerms ??= {
      ...leadTermsOf(habits, this.demandOf(habits), (appointment) =>
        mayPrepare && isLikely(appointment) ? this.settings.preparedWorth : 1,
      ),
      runningMs: habits.forecast.runningSpans(isLikely, this.runningWaitMsOf(habits)),
    });
  }

  /** A running container can run its action's code, so only one that may be prepared waits so. */
  private runningWaitMsOf({ action }: Habits): number {
    return this.preparer.mayPrepare(action) ? this.settings.runningWaitMs : 0;
  }

  /** For a container that was last used at another time than its action's last call. */
  private termsFrom(habits: Habits, lastUsedMs: number): KeepTerms {
    return { ...this.leadTermsOf(habits), shiftMs: lastUsedMs - habits.lastArrivalMs || 0 };
  }

  private demandOf({ action }: Habits): FunctionDemand {
    return this.pools.demands.of(action.name);
  }
}

function ruleOf(name: string, prepares: boolean): KeeperRule {
  return defineKeeper({
    name,
    makesStemCells: true,
    settings: settingsSchema,
    create: (pools, settings) => new WhiskRankKeeper(pools, settings, prepares),
  });
}

export const whiskrank = ruleOf('whiskrank', false);
export const whiskrankPrepare = ruleOf('whiskrank-prepare', true);
