import { ChurningMap } from '../../lib/churning-map';
import { RecentMap } from '../../lib/recent-map';
import type { Container } from '../openwhisk/container-pool';
import type { Action } from '../protocol/controller-messages';
import {
  isFromController,
  type Arrival,
  type ClusterEvent,
  type EventOf,
} from '../protocol/events';
import type { Loss } from '../protocol/pool-reports';
import type { TimingRecord } from '../protocol/timing-record';
import { CpuModel } from './cpu-sharing';
import { FunctionDemands } from './function-demands';
import { FunctionProfiles } from './function-profiles';
import { LifetimeCeiling } from './idle-lifetime';
import { InvokerRegistry } from './invoker-registry';
import { InvokerReview, type RunInTurns } from './invoker-review';
import { InvokerView } from './invoker-view';
import { wasColdByAck } from './observed-times';
import { Reads } from './reads';
import { StreamPositions } from './stream-positions';
import { TrackedCall } from './tracked-call';
import { byHook, type ViewObserver } from './view-observer';

const MAX_TRACKED_CALLS = 500_000;
/** How long past the plugin's deadline our own answer counts without a "placed". */
const PROVISIONAL_GRACE_MS = 1000;
/** How long a completed call waits for its timing record, which Kafka may never bring. */
const TIMING_WAIT_MS = 5000;
/** Enough for the calls that all controllers may have kept back. */
const MAX_EARLY_CALLS = 2048;
/** Well past OpenWhisk's forced ack. Only the calls of a controller that is gone get this old. */
const ABANDONED_AFTER_MS = 3_600_000;
/** A checkpoint is written every few seconds, so it has no more functions than this. */
const MAX_FUNCTIONS_SAVED = 4000;

export interface ViewCounters {
  repeatedEvents: number;
  expiredAnswers: number;
  abandonedCalls: number;
  untrackedCalls: number;
  mistimedCalls: number;
}

interface Placement {
  readonly callId: string;
  readonly action: Action;
  readonly invoker: number;
  readonly waitedMs?: number;
}

export interface ViewOptions {
  /** The view infers only as much as this needs. By default it infers everything. */
  readonly reads?: Reads;
  /** No timing record will come, so no call waits for one. */
  readonly lacksTimings?: boolean;
  /** For each second's review of a large cluster. Without it, the timer's event does it all. */
  readonly runInTurns?: RunInTurns;
}

/** The cluster as its controllers, collectors and invokers report it. */
export class ClusterView {
  readonly invokers: InvokerRegistry;
  readonly demands = new FunctionDemands();
  readonly profiles = new FunctionProfiles();
  readonly lifetimeCeiling = new LifetimeCeiling();
  readonly positions = new StreamPositions();
  readonly counters: ViewCounters = {
    repeatedEvents: 0,
    expiredAnswers: 0,
    abandonedCalls: 0,
    untrackedCalls: 0,
    mistimedCalls: 0,
  };
  /** Hears of an invoker just before an event of the stream changes its calls or containers. */
  beforeChange: ((invoker: InvokerView) => void) | undefined = undefined;
  /** Rises whenever an invoker's `reported` is replaced, so that what follows from those can be kept. */
  reportingChanges = 0;
  private readonly calls = new ChurningMap<TrackedCall>();
  /** A standing answer's call is reported late, so its invoker's word of it may come first. */
  private readonly earlyTimings = new RecentMap<TimingRecord>(MAX_EARLY_CALLS);
  private readonly earlyColdStarts = new RecentMap<true>(MAX_EARLY_CALLS);
  private readonly learnedLately = new RecentMap<true>(MAX_FUNCTIONS_SAVED);
  private readonly observers: ViewObserver[] = [];
  private hooks = byHook([]);
  /** The time of the latest event, since what a reported pool would evict depends on it. */
  private readonly clock = { nowMs: -Infinity };
  private readonly review: InvokerReview;
  private mistimedUntilMs = -Infinity;
  private readonly reads: Reads;

  constructor(private readonly options: ViewOptions = {}) {
    this.reads = options.reads ?? Reads.Work;
    const tracksWork = this.reads >= Reads.Work;
    const cpuModel = new CpuModel();
    const onInferredLoss = (container: Container, loss: Loss): void => {
      for (const observer of this.hooks.onInferredLoss) observer.onInferredLoss(container, loss);
    };
    const listener = {
      onInferredLoss,
      onReportingChange: (): void => void this.reportingChanges++,
    };
    this.invokers = new InvokerRegistry(
      (id) =>
        new InvokerView(id, this.demands, tracksWork, this.lifetimeCeiling, cpuModel, listener),
    );
    this.review = new InvokerReview(this.invokers, tracksWork, options.runInTurns);
  }

  /** Observers are told in the order in which they were added. */
  addObserver(observer: ViewObserver): void {
    this.observers.push(observer);
    this.hooks = byHook(this.observers);
  }

  /** Returns false for an event that was applied before. */
  apply(event: ClusterEvent, nowMs: number): boolean {
    if (event.type === 'snapshot' && this.positions.hasGapBefore(event)) {
      for (const invoker of this.invokers.all()) invoker.pool.loseSight(nowMs);
    }
    if (isFromController(event) && !this.positions.advance(event)) {
      this.counters.repeatedEvents++;
      return false;
    }
    this.clock.nowMs = nowMs;
    if (this.beforeChange && 'invokers' in event) {
      for (const { id } of event.invokers) this.changing(id);
    }
    switch (event.type) {
      case 'arrived':
        this.onArrived(event, nowMs);
        break;
      case 'placed':
        this.onPlaced(event, nowMs - (event.lateMs ?? 0));
        break;
      case 'completed':
        this.onCompleted(event, nowMs - (event.lateMs ?? 0));
        break;
      case 'invokers':
        this.invokers.update(event, nowMs);
        break;
      case 'invoker-changes':
        this.invokers.amend(event, nowMs);
        break;
      case 'snapshot':
        this.onSnapshot(event, nowMs);
        break;
      case 'sample':
        this.invokers.describe(event.invoker, event.machine).recordSample(event, nowMs);
        break;
      case 'timing':
        this.onTiming(event);
        break;
      case 'pool':
        this.onPoolReport(event, nowMs);
        break;
      case 'timer':
        this.expire(nowMs);
        break;
    }
    return true;
  }

  /** Says, before they are applied, that events up to this moment may be wrongly dated. */
  distrustTimes(untilMs: number): void {
    this.mistimedUntilMs = untilMs;
    for (const invoker of this.invokers.all()) invoker.pool.loseSight(untilMs);
  }

  /**
   * Counts our answer against the invoker at once, so that the calls of a burst do not all go to
   * the same one.
   */
  countAnswer(arrival: EventOf<'arrived'>, invokerId: number, nowMs: number): void {
    const { callId, controller, action, answerWithinMs } = arrival;
    if (this.calls.get(callId)) return;
    const expiresAtMs = nowMs + answerWithinMs + PROVISIONAL_GRACE_MS;
    const call = new TrackedCall(callId, controller, action, invokerId, nowMs, expiresAtMs);
    if (this.track(call)) this.invokers.get(invokerId).countProvisionally(call);
  }

  /** The calls that a controller has placed and not yet seen complete, oldest first. */
  placedCalls(): TrackedCall[] {
    return [...this.calls.values()].filter(isPlaced).sort((a, b) => a.placedAtMs - b.placedAtMs);
  }

  /** In no order, with those that we have only answered. */
  *callsInFlight(): Generator<Readonly<TrackedCall>> {
    for (const call of this.calls.values()) if (call.stage !== 'completed') yield call;
  }

  admit(controller: string, placement: Placement, placedAtMs: number): TrackedCall {
    const { callId, action, invoker } = placement;
    const earlier = this.calls.get(callId);
    const expiresAtMs = placedAtMs + 2 * action.timeoutMs + ABANDONED_AFTER_MS;
    if (earlier?.stage === 'provisional' && earlier.invokerId === invoker) {
      earlier.placedAtMs = earlier.startedAtMs = placedAtMs;
      earlier.expiresAtMs = expiresAtMs;
      return this.enter(earlier, placement);
    }
    if (earlier) this.forget(earlier, placedAtMs);
    const call = new TrackedCall(callId, controller, action, invoker, placedAtMs, expiresAtMs);
    return this.track(call) ? this.enter(call, placement) : call;
  }

  /** Stops waiting for timing records, so that a shutdown loses no outcome. */
  settleCompleted(): void {
    for (const call of this.calls.values()) {
      if (call.stage === 'completed') this.settle(call);
    }
  }

  noteLearned(actionName: string): void {
    this.learnedLately.set(actionName, true);
  }

  /** The names of the functions whose calls have taught it something last. */
  latestFunctions(): string[] {
    return this.learnedLately.keys();
  }

  private changing(invokerId: number): InvokerView {
    const invoker = this.invokers.get(invokerId);
    this.beforeChange?.(invoker);
    return invoker;
  }

  private enter(call: TrackedCall, { invoker, waitedMs = 0 }: Placement): TrackedCall {
    call.waitedMs = waitedMs;
    for (const observer of this.hooks.onAdmitting) observer.onAdmitting(call);
    this.changing(invoker).admit(call);
    return call;
  }

  private track(call: TrackedCall): boolean {
    const hasRoom = this.calls.size < MAX_TRACKED_CALLS;
    if (hasRoom) this.calls.set(call.callId, call);
    else this.counters.untrackedCalls++;
    return hasRoom;
  }

  private onArrived(arrival: Arrival, nowMs: number): void {
    if (this.reads >= Reads.Work) this.demands.noteArrival(arrival.action, nowMs);
    for (const observer of this.hooks.onArrived) observer.onArrived(arrival, nowMs);
  }

  private onPlaced(event: EventOf<'placed'>, nowMs: number): void {
    if (event.standing) this.onArrived(event, nowMs);
    const call = this.admit(event.controller, event, nowMs);
    if (event.standing) {
      call.isStanding = true;
      call.timing = this.earlyTimings.take(call.callId);
      if (this.earlyColdStarts.take(call.callId)) call.isReportedCold = call.guessedCold = true;
    }
    call.waitedMs = event.waitedMs;
    call.fallback = event.fallback;
    call.experiment = event.experiment;
    for (const observer of this.hooks.onPlaced) observer.onPlaced(call, event);
  }

  private onCompleted({ callId, outcome }: EventOf<'completed'>, nowMs: number): void {
    const call = this.calls.get(callId);
    if (!call || !isPlaced(call)) return;
    const invoker = this.changing(call.invokerId);
    invoker.release(call, nowMs, outcome === 'ok');
    call.isDisturbed = call.placedAtMs <= invoker.responsiveness.disturbedUntilMs;
    if (outcome !== 'forced') this.invokers.noteCompletion(invoker, nowMs);
    call.isMistimed = call.placedAtMs <= this.mistimedUntilMs;
    call.stage = 'completed';
    call.acknowledgement = outcome;
    call.completedAtMs = nowMs;
    call.expiresAtMs = nowMs + TIMING_WAIT_MS;
    for (const observer of this.hooks.onCompleted) observer.onCompleted(call, nowMs);
    if (call.timing || this.options.lacksTimings) this.settle(call);
  }

  private onPoolReport(report: EventOf<'pool'>, nowMs: number): void {
    const { change } = report;
    const invoker = this.changing(report.invoker);
    if (change.is === 'listed') {
      invoker.takeListing(report, change, this.clock);
      for (const observer of this.hooks.onListed) observer.onListed(invoker, nowMs);
      return;
    }
    if (!invoker.reported?.isNext(report)) return invoker.loseReports(nowMs);
    const call = change.is === 'started' ? this.calls.get(change.callId) : undefined;
    if (call) call.isReportedCold = true;
    else if (change.is === 'started') this.earlyColdStarts.set(change.callId, true);
    const runsThere = call?.stage === 'running' && call.invokerId === invoker.id;
    const container = invoker.applyReport(report, nowMs, runsThere ? call : undefined);
    for (const observer of container ? this.hooks.onPoolChange : []) {
      observer.onPoolChange(change, invoker, container!, nowMs);
    }
  }

  /** The record and the ack take different routes, so either can come first. */
  private onTiming(timing: TimingRecord): void {
    const call = this.calls.get(timing.callId);
    if (!call) return this.earlyTimings.set(timing.callId, timing);
    call.timing = timing;
    if (call.stage === 'completed') this.settle(call);
  }

  private onSnapshot(snapshot: EventOf<'snapshot'>, nowMs: number): void {
    this.invokers.update(snapshot, nowMs);
    const unknown = new Map(snapshot.inFlight.map((call) => [call.callId, call]));
    for (const call of this.placedCalls()) {
      if (call.controller !== snapshot.controller) continue;
      if (!unknown.delete(call.callId)) this.forget(call, nowMs);
    }
    for (const call of [...unknown.values()].sort((a, b) => b.ageMs - a.ageMs)) {
      this.admit(snapshot.controller, call, nowMs - call.ageMs);
    }
  }

  private expire(nowMs: number): void {
    for (const call of this.calls.values()) {
      if (call.expiresAtMs > nowMs) continue;
      if (call.stage === 'completed') {
        this.settle(call);
        continue;
      }
      this.counters[call.stage === 'provisional' ? 'expiredAnswers' : 'abandonedCalls']++;
      this.forget(call, nowMs);
    }
    for (const observer of this.hooks.onTimer) observer.onTimer(nowMs);
    this.review.begin(nowMs);
  }

  private settle(call: TrackedCall): void {
    this.calls.delete(call.callId);
    const invoker = this.invokers.get(call.invokerId);
    if (!invoker.reported) this.correctGuess(call, invoker);
    if (call.isMistimed) this.counters.mistimedCalls++;
    else this.learnTimes(call, invoker);
    for (const observer of this.hooks.onSettled) observer.onSettled(call);
  }

  private correctGuess(call: TrackedCall, { pool }: InvokerView): void {
    if (call.timing) pool.correct(call, call.timing);
    else if (!call.isMistimed) {
      pool.correctByAck(call, wasColdByAck(call, this.profiles.get(call.action.name)));
    }
  }

  private learnTimes(call: TrackedCall, invoker: InvokerView): void {
    this.noteLearned(call.action.name);
    // Without timing records, the pool's corrections need the profiles too.
    if (this.reads >= Reads.Profiles || !call.timing) this.profiles.learn(call);
    for (const observer of this.hooks.onLearning) observer.onLearning(call);
    if (call.job) invoker.work.learn(call, call.job);
  }

  /** Drops a call whose end we did not see; most likely it ended well. */
  private forget(call: TrackedCall, nowMs: number): void {
    this.calls.delete(call.callId);
    if (call.stage !== 'completed') this.changing(call.invokerId).release(call, nowMs, true);
  }
}

function isPlaced(call: TrackedCall): boolean {
  return call.stage === 'queued' || call.stage === 'running';
}
