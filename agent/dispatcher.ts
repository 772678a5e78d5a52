import type { StreamEntry } from '../adapters/event-stream';
import type { Logger } from '../adapters/logger';
import type { Command, PlaceCommand } from '../core/commands';
import { TIMER, TIMER_INTERVAL_MS, WAKE } from '../core/events';
import { messageOf } from '../core/input-error';
import { Reads, type PolicyDefinition } from '../core/policies/policy';
import {
  controllerMessageSchema,
  PROTOCOL_VERSION,
  type AgentMessage,
} from '../core/protocol/controller-messages';
import { hostSampleSchema } from '../core/protocol/host-sample';
import { parseJson } from '../core/protocol/parse-json';
import { timingFromUserEvent } from '../core/protocol/timing-record';
import { Random } from '../core/random';
import { Scheduler } from '../core/scheduler';
import { ClusterView } from '../core/view/cluster-view';
import type { TrackedCall } from '../core/view/tracked-call';
import type { AgentCounters } from './counters';
import type { TrajectoryLog } from './trajectory-log';

const v = PROTOCOL_VERSION;
/** After this many answers without a sample, the collectors are not merely late. */
const BLIND_ANSWERS = 100;

export interface DispatcherOptions {
  readonly policy: PolicyDefinition;
  readonly counters: AgentCounters;
  readonly trajectories: TrajectoryLog | undefined;
  readonly logger: Logger;
  /** Redis's clock. */
  readonly nowMs: () => number;
  readonly send: (controller: string, message: AgentMessage) => void;
}

/** Turns messages into the core's events, and the core's commands into messages. */
export class Dispatcher {
  readonly view: ClusterView;
  private readonly scheduler: Scheduler;
  private readonly readsSamples: boolean;
  private lastTimerMs = 0;
  private deciding: Promise<void> | undefined;
  private wakeUp: NodeJS.Timeout | undefined;

  constructor(private readonly options: DispatcherOptions) {
    const policy = options.policy.create(new Random(Date.now()));
    this.readsSamples = policy.reads >= Reads.Samples;
    this.view = new ClusterView({
      onSettled: (call) => this.onSettled(call),
      reads: policy.reads,
    });
    this.scheduler = new Scheduler(this.view, policy);
  }

  get heldCalls(): number {
    return this.scheduler.held.size;
  }

  /** Builds the view from history, and answers nothing. */
  replay({ text, atMs }: StreamEntry): void {
    if (this.claimTimer(atMs)) this.view.apply(TIMER, atMs);
    const event = parseJson(controllerMessageSchema, text);
    if (event) this.view.apply(event, atMs);
  }

  /** The result is a promise only while a decision is being made. */
  onEntry({ text, atMs }: StreamEntry): void | Promise<void> {
    const { counters, nowMs } = this.options;
    const event = parseJson(controllerMessageSchema, text);
    if (!event) return counters.dropped.add('bad-event', `not of protocol version ${v}`);
    if (event.type === 'placed') {
      if (event.fallback === null) counters.placedByAgent++;
      else counters.fallbacks.add(event.fallback);
    }
    return this.inTurn(() => {
      // Skipping what nobody waits for any more is how a backlog drains.
      const isExpired = event.type === 'arrived' && nowMs() - atMs > event.answerWithinMs;
      if (!isExpired) return this.scheduler.handle(event, atMs);
      counters.dropped.add('expired-arrival');
      return this.scheduler.observe(event, atMs);
    });
  }

  onSample(text: string): void {
    const { counters, nowMs } = this.options;
    const sample = parseJson(hostSampleSchema, text);
    if (!sample) return counters.dropped.add('bad-sample', `not of protocol version ${v}`);
    counters.samples++;
    this.view.apply(sample, nowMs());
  }

  onUserEvent(text: string): void {
    const timing = timingFromUserEvent(text);
    if (!timing) return;
    this.options.counters.timingRecords++;
    this.view.apply(timing, this.options.nowMs());
  }

  async passTime(atMs: number): Promise<void> {
    if (this.claimTimer(atMs)) await this.inTurn(() => this.scheduler.handle(TIMER, atMs));
  }

  /** Tells each controller with held calls that they are not forgotten. */
  sendHeartbeats(): void {
    for (const controller of this.scheduler.held.controllers()) {
      this.options.send(controller, { v, type: 'heartbeat' });
    }
  }

  private claimTimer(atMs: number): boolean {
    // In either direction, as the clock can be set back.
    if (Math.abs(atMs - this.lastTimerMs) < TIMER_INTERVAL_MS) return false;
    this.lastTimerMs = atMs;
    return true;
  }

  /** A wake-up must not begin while the network is being asked about an event of the stream. */
  private inTurn(
    step: () => readonly Command[] | Promise<readonly Command[]>,
  ): void | Promise<void> {
    if (this.deciding) return this.deciding.then(() => this.inTurn(step));
    const commands = step();
    if (!(commands instanceof Promise)) return this.executeAll(commands);
    const done = commands.then((resolved) => this.executeAll(resolved));
    const release = (): void => void (this.deciding = undefined);
    this.deciding = done.then(release, release);
    return done;
  }

  private executeAll(commands: readonly Command[]): void {
    for (const command of commands) this.execute(command);
  }

  private execute(command: Command): void {
    const { send, counters } = this.options;
    if (command.type === 'wake') return this.wakeAt(command.atMs);
    if (command.type === 'request-snapshot') {
      counters.snapshotRequests++;
      return send(command.controller, { v, type: 'snapshot-request' });
    }
    const { controller, callId } = command.arrival;
    if (command.type === 'hold') {
      counters.holds++;
      return send(controller, { v, type: 'answer', callId, ranked: command.ranked, hold: true });
    }
    if (command.type === 'decline') {
      counters.declined.add(command.reason, command.detail);
      return send(controller, { v, type: 'answer', callId, ranked: [] });
    }
    send(controller, { v, type: 'answer', callId, ranked: command.ranked });
    this.record(command);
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

  private record(command: PlaceCommand): void {
    const { counters, trajectories, policy, logger } = this.options;
    counters.answers++;
    if (counters.answers === BLIND_ANSWERS && counters.samples === 0 && this.readsSamples) {
      logger.warn("no collector has reported, so the policy knows no host's cores or load");
    }
    trajectories?.writeDecision(command, policy);
    const { arrival, ranked } = command;
    logger.debug({ callId: arrival.callId, action: arrival.action.name, ranked }, 'answered');
  }

  private onSettled(call: Readonly<TrackedCall>): void {
    const { counters, trajectories } = this.options;
    if (call.timing) {
      const wasCold = call.timing.initMs > 0;
      counters[wasCold === call.guessedCold ? 'rightWarmGuesses' : 'wrongWarmGuesses']++;
    }
    trajectories?.writeOutcome(call);
  }
}
