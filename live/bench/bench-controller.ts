import type { Logger } from '../../adapters/process/logger';
import { subscribe, type Redis, type RedisAddress } from '../../adapters/redis/redis';
import { ChurningMap } from '../../lib/churning-map';
import { PROTOCOL_VERSION, type AgentMessage } from '../../core/protocol/controller-messages';
import { type RedisKeys } from '../../core/protocol/redis-keys';
import { Random } from '../../lib/random';
import { appendEvent } from './append-event';
import {
  actionOf,
  BENCH_ID,
  INVOKER_MEMORY_MB,
  type BenchAction,
  type BenchCluster,
} from './bench-cluster';
import type { BenchCall, BenchInvokers } from './bench-invokers';

/** The plugin's default. */
export const ANSWER_WITHIN_MS = 50;
const CALLS_IN_FLIGHT_PER_INVOKER = 3;

/**
 * Is called with the time that a ranking took, or with undefined if none came within the deadline.
 */
export type OnOutcome = (timeMs: number | undefined) => void;

interface Question {
  readonly callId: string;
  readonly action: BenchAction;
  readonly call: string;
  readonly askedMs: number;
  readonly onOutcome: OnOutcome;
}

/**
 * Stands in for a controller, and sends the agent all three events of each call. It shares the
 * cores with what it measures, so it saves CPU by joining its messages from ready-made text.
 */
export class BenchController {
  private readonly epoch = Date.now();
  private readonly random = new Random('bench');
  private readonly actions: readonly BenchAction[];
  /** By call id, oldest first. */
  private readonly questions = new ChurningMap<Question>();
  /** A ring buffer of the calls in flight. A new call completes the one that it overwrites. */
  private readonly inFlight: BenchCall[] = [];
  private placedCalls = 0;
  private seq = 0;
  private readonly unsubscribe: () => void;
  private readonly expiring = setInterval(() => this.expire(), ANSWER_WITHIN_MS / 5);

  constructor(
    private readonly writer: Redis,
    { address, logger }: { address: RedisAddress; logger: Logger },
    private readonly keys: RedisKeys,
    private readonly cluster: BenchCluster,
    private readonly invokers: BenchInvokers,
  ) {
    this.actions = Array.from({ length: cluster.functions }, (_, i) => actionOf(i));
    this.unsubscribe = subscribe(address, logger, keys.answerChannel(BENCH_ID), (text) => {
      const message = JSON.parse(text) as AgentMessage;
      if (message.type === 'answer') this.settle(message.callId, message.ranked[0]);
    }).stop;
  }

  /**
   * Reports a cluster with no calls in flight. If the invokers are down, the agent also forgets
   * their containers.
   */
  sendSnapshot(status: 'up' | 'down'): void {
    this.inFlight.length = this.placedCalls = 0;
    const invokers = Array.from({ length: this.cluster.invokers }, (_, id) => {
      return { id, status, memoryMb: INVOKER_MEMORY_MB, managed: true, blackbox: false };
    });
    this.send('snapshot', `"invokers":${JSON.stringify(invokers)},"inFlight":[]`);
  }

  ask(onOutcome: OnOutcome): void {
    // The id is padded to the length of a real activation id.
    const callId = `${this.epoch}${this.seq}`.padEnd(31, '-') + 'c';
    const action = this.actions[this.random.index(this.actions.length)]!;
    const call = `"callId":"${callId}","action":${action.json}`;
    this.questions.set(callId, { callId, action, call, askedMs: performance.now(), onOutcome });
    this.send('arrived', `${call},"answerWithinMs":${this.cluster.answerWithinMs}`);
  }

  close(): void {
    clearInterval(this.expiring);
    this.unsubscribe();
  }

  private expire(): void {
    const nowMs = performance.now();
    // Iterate over a copy, since reporting an outcome can add the next question.
    for (const { callId, askedMs } of [...this.questions.values()]) {
      if (nowMs - askedMs <= this.cluster.answerWithinMs) break;
      this.settle(callId, undefined);
    }
  }

  private settle(callId: string, answer: number | undefined): void {
    const question = this.questions.get(callId);
    if (!question) return;
    const waitedMs = performance.now() - question.askedMs;
    this.questions.delete(callId);
    const isInTime = answer !== undefined && waitedMs <= this.cluster.answerWithinMs;
    const invoker = isInTime ? answer : this.random.index(this.cluster.invokers);
    const how = `"fallback":${isInTime ? 'null' : '"timeout"'},"waitedMs":${Math.round(waitedMs)}`;
    this.send('placed', `${question.call},"invoker":${invoker},${how}`);
    const place = this.placedCalls++ % (CALLS_IN_FLIGHT_PER_INVOKER * this.cluster.invokers);
    const ended = this.inFlight[place];
    const { action, askedMs } = question;
    this.invokers.admit(
      (this.inFlight[place] = { callId, action, invoker, askedMs, run: undefined }),
    );
    if (ended) {
      this.send(
        'completed',
        `"callId":"${ended.callId}","invoker":${ended.invoker},"outcome":"ok"`,
      );
      this.invokers.complete(ended);
    }
    question.onOutcome(isInTime ? waitedMs : undefined);
  }

  private send(type: string, fields: string): void {
    const origin = `"controller":"${BENCH_ID}","epoch":${this.epoch},"seq":${++this.seq}`;
    const text = `{"v":${PROTOCOL_VERSION},"type":"${type}",${origin},${fields}}`;
    appendEvent(this.writer, this.keys.eventStream, text);
  }
}
