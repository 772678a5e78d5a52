import type { StreamEntry } from '../adapters/event-stream';
import type { Logger } from '../adapters/logger';
import { TIMER, TIMER_INTERVAL_MS } from '../core/events';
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
import { Scheduler, type Command } from '../core/scheduler';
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

  constructor(private readonly options: DispatcherOptions) {
    const policy = options.policy.create(new Random(Date.now()));
    this.readsSamples = policy.reads >= Reads.Samples;
    this.view = new ClusterView({
      onSettled: (call) => this.onSettled(call),
      tracksWork: policy.reads >= Reads.Work,
    });
    this.scheduler = new Scheduler(this.view, policy);
  }

  /** Builds the view from history, and answers nothing. */
  replay({ text, atMs }: StreamEntry): void {
    this.passTime(atMs);
    const event = parseJson(controllerMessageSchema, text);
    if (event) this.view.apply(event, atMs);
  }

  async onEntry({ text, atMs }: StreamEntry): Promise<void> {
    const { counters, nowMs } = this.options;
    const event = parseJson(controllerMessageSchema, text);
    if (!event) return counters.dropped.add('bad-event', `not of protocol version ${v}`);
    if (event.type === 'placed') {
      if (event.fallback === null) counters.placedByAgent++;
      else counters.fallbacks.add(event.fallback);
    }
    // Skipping what nobody waits for any more is how a backlog drains.
    const isExpired = event.type === 'arrived' && nowMs() - atMs > event.answerWithinMs;
    if (isExpired) counters.dropped.add('expired-arrival');
    const commands = isExpired
      ? this.scheduler.observe(event, atMs)
      : await this.scheduler.handle(event, atMs);
    for (const command of commands) this.execute(command);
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

  passTime(atMs: number): void {
    // In either direction, as the clock can be set back.
    if (Math.abs(atMs - this.lastTimerMs) < TIMER_INTERVAL_MS) return;
    this.lastTimerMs = atMs;
    this.view.apply(TIMER, atMs);
  }

  private execute(command: Command): void {
    const { send, counters, trajectories, policy, logger } = this.options;
    if (command.type === 'request-snapshot') {
      send(command.controller, { v, type: 'snapshot-request' });
      counters.snapshotRequests++;
      return;
    }
    const { controller, callId, action } = command.arrival;
    const ranked = command.type === 'place' ? command.ranked : [];
    send(controller, { v, type: 'answer', callId, ranked });
    if (command.type === 'decline') return counters.declined.add(command.reason, command.detail);
    counters.answers++;
    if (counters.answers === BLIND_ANSWERS && counters.samples === 0 && this.readsSamples) {
      logger.warn('no collector has reported, so the policy takes every host for idle');
    }
    trajectories?.writeDecision(command, policy);
    logger.debug({ callId, action: action.name, ranked }, 'answered');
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
