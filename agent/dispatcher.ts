import type { Logger } from '../adapters/process/logger';
import { rush } from '../adapters/process/rush';
import { runInTurns } from '../adapters/process/turns';
import type { StreamEntry } from '../adapters/redis/event-stream';
import { Keeping } from '../core/containers/keeping';
import type { SendCommand } from '../core/containers/pools';
import type { PolicyDefinition } from '../core/policies/policy';
import { PROTOCOL_VERSION, type AgentMessage } from '../core/protocol/controller-messages';
import { TIMER, TIMER_INTERVAL_MS, WAKE, type StreamEvent } from '../core/protocol/events';
import { hostSampleSchema } from '../core/protocol/host-sample';
import type { Trial } from '../core/protocol/swap';
import { timingFromUserEvent } from '../core/protocol/timing-record';
import { createScheduler } from '../core/registry/scheduler';
import type { Command, DeclineCommand, PlaceCommand } from '../core/scheduling/commands';
import type { Commands, Scheduler } from '../core/scheduling/scheduler';
import { ClusterView } from '../core/view/cluster-view';
import { Reads } from '../core/view/reads';
import type { TrackedCall } from '../core/view/tracked-call';
import type { Workflows } from '../core/workflows/workflows';
import { andThen, type Awaitable } from '../lib/awaitable';
import { messageOf } from '../lib/input-error';
import { parseJson } from '../lib/parse-json';
import type { AgentCounters } from './counters';
import { EventReader } from './event-reader';
import type { AgentListener } from './listener';
import { PolicySlot, type SlotSettings } from './policy-slot';

const v = PROTOCOL_VERSION;
/** After this many answers without a sample, the collectors are not merely late. */
const BLIND_ANSWERS = 100;
/**
 * An arrival that has used more of its deadline than this is skipped, because its answer would come
 * too late. Otherwise overload would make every answer late.
 */
const USABLE_SHARE_OF_DEADLINE = 0.8;
/** With fewer, the samples and the work between decisions are too little to be worth putting aside. */
const RUSH_FROM_INVOKERS = 500;

export interface DispatcherOptions extends SlotSettings {
  readonly policy: PolicyDefinition;
  readonly lacksTimings?: boolean;
  readonly standingMs?: number;
  readonly counters: AgentCounters;
  readonly listeners: readonly AgentListener[];
  readonly logger: Logger;
  /** The steady clock, on which the stream's entries are dated too. */
  readonly nowMs: () => number;
  readonly send: (controller: string, message: AgentMessage) => void;
  readonly command: SendCommand;
}

/** Turns messages into the core's events, and the core's commands into messages. */
export class Dispatcher {
  readonly view: ClusterView;
  readonly workflows: Workflows;
  readonly keeping: Keeping;
  /** A standby keeps its view and answers nothing. */
  isActive = false;
  private readonly scheduler: Scheduler;
  private readonly events = new EventReader();
  private readonly slot: PolicySlot;
  private lastTimerMs = 0;
  private turnStartedMs = 0;
  private deciding: Promise<void> | undefined;
  private wakeUp: NodeJS.Timeout | undefined;

  constructor(private readonly options: DispatcherOptions) {
    // It infers all that it can, since the next policy, and the guard, may read more than this one.
    this.view = new ClusterView({
      lacksTimings: options.lacksTimings,
      runInTurns: (steps) =>
        void runInTurns(steps).catch((error) =>
          options.counters.dropped.add('review-failed', messageOf(error)),
        ),
    });
    this.slot = new PolicySlot(options.policy, options, () => this.usePolicy());
    const keeping = (this.keeping = new Keeping(this.view, options.command, (error) =>
      options.counters.dropped.add('keeper-error', messageOf(error)),
    ));
    const { scheduler, workflows } = createScheduler(this.view, this.slot.policy, { keeping });
    this.scheduler = scheduler;
    this.workflows = workflows;
    this.view.addObserver({
      onPlaced: (call) => this.onPlaced(call),
      onSettled: (call) => this.onSettled(call),
    });
    this.usePolicy();
  }

  get policy(): PolicyDefinition {
    return this.slot.definition;
  }

  get isGuardTripped(): boolean {
    return this.slot.guard?.isTripped(this.options.nowMs()) ?? false;
  }

  /** Empty while the guard has banned the policy for everybody. */
  get bannedNamespaces(): string[] {
    return this.slot.guard?.bannedNamespaces(this.options.nowMs()) ?? [];
  }

  get trial(): Trial | undefined {
    return this.slot.trial;
  }

  get heldCalls(): number {
    return this.scheduler.held.size;
  }

  async setActive(isActive: boolean): Promise<void> {
    await this.inTurn(() => {
      this.isActive = isActive;
      this.scheduler.held.clear();
      if (!isActive) this.keeping.setInForce(false, this.options.nowMs());
      return [];
    });
    if (!isActive) return;
    for (const { controller } of this.view.positions.all()) {
      this.options.send(controller, { v, type: 'takeover' });
    }
  }

  /** Waits for any decision under way, and then puts the newcomer in service. */
  async swapTo(
    newcomer: PolicyDefinition,
    trial: Trial | undefined,
    onFailure: (reason: string) => void,
  ): Promise<void> {
    await this.inTurn(() => {
      this.slot.swapTo(newcomer, trial, onFailure);
      return [];
    });
  }

  /** Builds the view from history, and answers nothing. */
  replay({ text, atMs }: StreamEntry): void {
    if (this.claimTimer(atMs)) void this.scheduler.handle(TIMER, atMs, 'replay');
    const event = this.events.read(text);
    if (event) void this.scheduler.handle(event, atMs, 'replay');
  }

  /** The result is a promise only while a decision is being made. */
  onEntry({ text, atMs }: StreamEntry): Awaitable<void> {
    const { counters, nowMs } = this.options;
    if (this.view.invokers.all().length >= RUSH_FROM_INVOKERS) rush.noteLag(nowMs() - atMs);
    const event = this.events.read(text);
    if (!event) return counters.dropped.add('bad-event', `not of protocol version ${v}`);
    if (event.type === 'placed') counters.countPlacement(event);
    if (event.type === 'pool') counters.countPoolChange(event.change);
    return this.inTurn(() => this.handle(event, atMs));
  }

  onSample(text: string): void {
    const { counters, nowMs } = this.options;
    if (rush.leftMs > 0) return counters.dropped.add('shed-sample');
    const sample = parseJson(hostSampleSchema, text);
    if (!sample) return counters.dropped.add('bad-sample', `not of protocol version ${v}`);
    counters.samples++;
    void this.scheduler.handle(sample, nowMs());
  }

  onUserEvent(text: string): void {
    const { counters, nowMs } = this.options;
    const timing = timingFromUserEvent(text);
    if (!timing) return;
    counters.timingRecords++;
    void this.scheduler.handle(timing, nowMs());
  }

  passTime(atMs: number): Awaitable<void> {
    if (this.claimTimer(atMs)) return this.inTurn(() => this.scheduler.handle(TIMER, atMs));
  }

  /** Tells each controller with held calls that they are not forgotten. */
  sendHeartbeats(): void {
    for (const controller of this.scheduler.held.controllers()) {
      this.options.send(controller, { v, type: 'heartbeat' });
    }
  }

  private usePolicy(): void {
    const { policy, guard } = this.slot;
    const { standingMs } = this.options;
    this.scheduler.usePolicy(policy, { guard, explains: true, standingMs });
  }

  private handle(event: StreamEvent, atMs: number): Commands {
    const { counters, nowMs } = this.options;
    // The plugin has given up on an expired arrival. Skipping those lets the agent catch up with a
    // backlog.
    const hasExpired =
      this.isActive &&
      event.type === 'arrived' &&
      nowMs() - atMs > USABLE_SHARE_OF_DEADLINE * event.answerWithinMs;
    if (hasExpired) counters.dropped.add('expired-arrival');
    return this.scheduler.handle(event, atMs, this.isActive && !hasExpired ? 'decide' : 'follow');
  }

  private claimTimer(atMs: number): boolean {
    if (atMs - this.lastTimerMs < TIMER_INTERVAL_MS) return false;
    this.lastTimerMs = atMs;
    return true;
  }

  /** A wake-up or a swap must not begin while the network is being asked. */
  private inTurn(step: () => Commands): Awaitable<void> {
    if (this.deciding) return this.deciding.then(() => this.inTurn(step));
    this.turnStartedMs = performance.now();
    const done = andThen(step(), (commands) => this.executeAll(commands));
    if (!done) return;
    const release = (): void => void (this.deciding = undefined);
    this.deciding = done.then(release, release);
    return done;
  }

  private executeAll(commands: readonly Command[]): void {
    for (const command of commands) this.execute(command);
  }

  private execute(command: Command): void {
    const { send, counters } = this.options;
    switch (command.type) {
      case 'place':
        return this.place(command);
      case 'decline':
        return this.decline(command);
      case 'hold': {
        const { controller, callId } = command.arrival;
        counters.holds++;
        return send(controller, { v, type: 'answer', callId, ranked: command.ranked, hold: true });
      }
      case 'wake':
        return this.wakeAt(command.atMs);
      case 'request-snapshot':
        counters.snapshotRequests++;
        return send(command.controller, { v, type: 'snapshot-request' });
      case 'request-listing':
        return this.options.command(command.invoker, { type: 'list' });
    }
  }

  private place(command: PlaceCommand): void {
    const { send, counters, listeners, logger } = this.options;
    const { arrival, ranked, standsMs } = command;
    const { controller, callId, shadow } = arrival;
    const decisionMs = performance.now() - this.turnStartedMs;
    if (!shadow) send(controller, { v, type: 'answer', callId, ranked, standsMs });
    counters[shadow ? 'shadowDecisions' : 'answers']++;
    const isBlind = counters.samples === 0 && this.slot.policy.reads >= Reads.Samples;
    if (counters.answers + counters.shadowDecisions === BLIND_ANSWERS && isBlind) {
      logger.warn("no collector has reported, so the policy knows no host's cores or load");
    }
    for (const listener of listeners) listener.onDecision?.(command, this.policy, decisionMs);
    logger.debug({ callId, action: arrival.action.name, ranked }, 'decided');
  }

  private decline({ arrival, reason, detail }: DeclineCommand): void {
    const { controller, callId, shadow } = arrival;
    this.options.counters.declined.add(reason, detail);
    if (shadow) return;
    const guard = reason === 'guard' || undefined;
    this.options.send(controller, { v, type: 'answer', callId, ranked: [], guard });
  }

  private wakeAt(atMs: number): void {
    clearTimeout(this.wakeUp);
    const delayMs = Math.max(0, atMs - this.options.nowMs());
    this.wakeUp = setTimeout(() => void this.wake(atMs), delayMs).unref();
  }

  private async wake(atMs: number): Promise<void> {
    const { nowMs, counters } = this.options;
    try {
      // A timer can fire a moment early, when no call would yet be due.
      await this.inTurn(() => this.scheduler.handle(WAKE, Math.max(atMs, nowMs())));
    } catch (error) {
      counters.dropped.add('wake-up-failed', messageOf(error));
    }
  }

  private onPlaced(call: Readonly<TrackedCall>): void {
    if (this.isActive) for (const listener of this.options.listeners) listener.onPlaced?.(call);
  }

  private onSettled(call: Readonly<TrackedCall>): void {
    this.options.counters.countOutcome(call);
    // Its times would mislead an experiment, or training from the log.
    if (!this.isActive || call.isMistimed) return;
    for (const listener of this.options.listeners) listener.onSettled?.(call);
  }
}
