import { Agenda } from '../../../lib/agenda';
import type { Container } from '../../openwhisk/container-pool';
import { PAUSE_GRACE_MS } from '../../openwhisk/invoker-defaults';
import { costAt } from '../../openwhisk/keep-terms';
import { isStemCell, type KeepTerms, type PoolChange } from '../../protocol/containers';
import { TIMER_INTERVAL_MS, type EventOf } from '../../protocol/events';
import { MAX_FUNCTIONS, type FunctionDemand } from '../../view/function-demands';
import type { InvokerView } from '../../view/invoker-view';
import type { TrackedCall } from '../../view/tracked-call';
import { ByAction } from '../by-action';
import { defineKeeper, type Keeper, type KeeperRule } from '../keeper';
import type { Copy, Pools } from '../pools';
import type { Appointment } from './appointments';
import { Habits } from './habits';
import { isSharp } from './next-call';
import { PreparationBudget } from './preparation-budget';
import { settingsSchema, type Settings } from './settings';
import { StemCellStock } from './stem-cell-stock';
import { DISPLACEMENT_MARGIN, leadMsOf, leadTermsOf, spareTermsOf } from './terms';

/** Before a call, so that the container is running by then and is not paused again. */
const RESUME_LEAD_MS = 1500;

/**
 * Keeps the containers that save the most delay for their memory, by a forecast of each action's next
 * call. Ahead of a regular caller it resumes the container, or prepares one if it may.
 */
class WhiskRankKeeper implements Keeper {
  private readonly habits = new ByAction((action) => new Habits(action));
  private readonly preparations = new Agenda<Habits>(TIMER_INTERVAL_MS, MAX_FUNCTIONS);
  private readonly resumptions = new Agenda<Habits>(TIMER_INTERVAL_MS, MAX_FUNCTIONS);
  private readonly budget = new PreparationBudget();
  private readonly stemCells: StemCellStock;

  constructor(
    private readonly pools: Pools,
    private readonly settings: Settings,
    private readonly prepares: boolean,
  ) {
    this.stemCells = new StemCellStock(pools, settings.stemCellWorth);
  }

  onArrived({ action, controller }: EventOf<'arrived'>, nowMs: number): void {
    this.habits.of(action).noteArrival(controller, nowMs);
    if (this.prepares) this.budget.earn(action.caller);
  }

  onCompleted(call: Readonly<TrackedCall>, nowMs: number): void {
    const habits = this.habits.of(call.action);
    habits.prepared = undefined;
    this.planResumption(habits, nowMs);
    if (this.prepares) this.planPreparation(habits, nowMs);
    const copy = this.pools.leftIdleBy(call);
    if (!copy) return;
    const { lead } = habits;
    if (lead && lead.container !== copy.container) {
      if (lead.container.lastUsedMs > copy.container.lastUsedMs) return this.spare(habits, copy);
      this.spare(habits, lead);
    }
    habits.lead = copy;
    this.pools.keep(copy, this.leadTermsOf(habits));
  }

  onPoolChange(
    change: PoolChange,
    invoker: InvokerView,
    container: Container,
    nowMs: number,
  ): void {
    if (isStemCell(container.action)) return;
    const habits = this.habits.of(container.action);
    if (change.is === 'started') {
      const { prepared } = habits;
      habits.staysPut ||= prepared?.id !== undefined && prepared.activeCalls === 0;
      this.stemCells.noteColdStart(invoker, container.action, habits.controller, nowMs);
    } else if (change.is === 'preparing') {
      habits.lead = { invoker, container };
      habits.prepared = container;
    } else if (change.is === 'gone' && habits.lead?.container === container) {
      const lead = (habits.lead = this.pools.copiesOf(container.action)[0]);
      if (lead) this.pools.keep(lead, this.termsFrom(habits, lead.container.lastUsedMs));
    }
  }

  onTimer(nowMs: number): void {
    for (const habits of this.preparations.takeDue(nowMs)) {
      this.prepare(habits, nowMs);
      this.planPreparation(habits, nowMs + TIMER_INTERVAL_MS);
    }
    for (const habits of this.resumptions.takeDue(nowMs)) {
      this.resume(habits, nowMs);
      this.planResumption(habits, nowMs + TIMER_INTERVAL_MS);
    }
    this.stemCells.review(nowMs);
  }

  private prepare(habits: Habits, nowMs: number): void {
    const { action, controller } = habits;
    if (this.pools.demands.containersOf(action) > 0) return;
    // The agenda may be a tick early, and the terms are to hold from the start of the lead.
    const terms = this.termsFrom(habits, nowMs + TIMER_INTERVAL_MS / 2);
    const displacesAbove = DISPLACEMENT_MARGIN * costAt(terms, TIMER_INTERVAL_MS);
    const hosts = this.pools
      .hostsFor(controller, action)
      .filter(({ id }) => !habits.staysPut || id === this.demandOf(habits).lastInvokerId)
      .filter((invoker) => this.pools.hasCoreToSpare(invoker, nowMs));
    this.budget.spend(action.caller, () =>
      this.pools.prepare(hosts, { action, terms, displacesAbove }, nowMs),
    );
  }

  private resume({ lead }: Habits, nowMs: number): void {
    if (!lead || lead.container.activeCalls > 0) return;
    const idleMs = nowMs - lead.container.idleSinceMs;
    if (idleMs > PAUSE_GRACE_MS - 2 * RESUME_LEAD_MS) this.pools.resume(lead, nowMs);
  }

  private planPreparation(habits: Habits, afterMs: number): void {
    const leadMs = leadMsOf(this.demandOf(habits)) - TIMER_INTERVAL_MS;
    this.plan(this.preparations, habits, afterMs, ({ fromMs }) => fromMs - leadMs);
  }

  private planResumption(habits: Habits, afterMs: number): void {
    this.plan(this.resumptions, habits, afterMs, (appointment) =>
      isSharp(appointment) ? appointment.fromMs - RESUME_LEAD_MS : -Infinity,
    );
  }

  /** Notes the first likely appointment whose step, at the age `dueAtMs`, is still to come. */
  private plan(
    agenda: Agenda<Habits>,
    habits: Habits,
    afterMs: number,
    dueAtMs: (appointment: Appointment) => number,
  ): void {
    const { lastArrivalMs, forecast } = habits;
    const next = forecast.appointments.find(
      (one) => lastArrivalMs + dueAtMs(one) >= afterMs && this.isLikely(habits, one),
    );
    if (next) agenda.set(habits, lastArrivalMs + dueAtMs(next));
    else agenda.delete(habits);
  }

  private isLikely({ forecast }: Habits, appointment: Appointment): boolean {
    return forecast.chanceOf(appointment) >= this.settings.leastChance;
  }

  private spare(habits: Habits, copy: Copy): void {
    habits.spareTerms ??= spareTermsOf(habits, this.demandOf(habits), this.settings.spareWorth);
    this.pools.keep(copy, habits.spareTerms);
  }

  private leadTermsOf(habits: Habits): KeepTerms {
    return (habits.leadTerms ??= leadTermsOf(habits, this.demandOf(habits), (appointment) =>
      this.prepares && this.isLikely(habits, appointment) ? this.settings.preparedWorth : 1,
    ));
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
