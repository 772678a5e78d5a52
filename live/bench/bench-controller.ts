import type { Logger } from '../../adapters/process/logger';
import { subscribe, type Redis, type RedisAddress } from '../../adapters/redis/redis';
import { ChurningMap } from '../../lib/churning-map';
import {
  PROTOCOL_VERSION,
  type Action,
  type AgentMessage,
} from '../../core/protocol/controller-messages';
import { STREAM_FIELD, type RedisKeys } from '../../core/protocol/redis-keys';
import { Random } from '../../lib/random';
import { writeTogether } from './write-together';

export const BENCH_CONTROLLER_ID = 'whiskrank-bench';
/** The plugin's defaults. */
export const ANSWER_WITHIN_MS = 50;
const STREAM_LENGTH = '100000';
const CALLS_IN_FLIGHT_PER_INVOKER = 3;

export interface BenchCluster {
  readonly invokers: number;
  readonly functions: number;
  readonly answerWithinMs: number;
}

/**
 * Is called with the time that a ranking took, or with undefined if none came within the deadline.
 */
export type OnOutcome = (timeMs: number | undefined) => void;

interface Question {
  readonly callId: string;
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
  private readonly actions: readonly string[];
  /** By call id, oldest first. */
  private readonly questions = new ChurningMap<Question>();
  /** A ring buffer of the calls in flight. A new call completes the one that it overwrites. */
  private readonly inFlight: string[] = [];
  private placedCalls = 0;
  private seq = 0;
  private readonly unsubscribe: () => void;
  private readonly expiring = setInterval(() => this.expire(), ANSWER_WITHIN_MS / 5);

  constructor(
    private readonly writer: Redis,
    { address, logger }: { address: RedisAddress; logger: Logger },
    private readonly keys: RedisKeys,
    private readonly cluster: BenchCluster,
  ) {
    this.actions = Array.from({ length: cluster.functions }, (_, i) => JSON.stringify(actionOf(i)));
    this.unsubscribe = subscribe(
      address,
      logger,
      keys.answerChannel(BENCH_CONTROLLER_ID),
      (text) => {
        const message = JSON.parse(text) as AgentMessage;
        if (message.type === 'answer') this.settle(message.callId, message.ranked[0]);
      },
    ).stop;
  }

  /**
   * Reports a cluster with no calls in flight. If the invokers are down, the agent also forgets
   * their containers.
   */
  sendSnapshot(status: 'up' | 'down'): void {
    this.inFlight.length = this.placedCalls = 0;
    const invokers = Array.from({ length: this.cluster.invokers }, (_, id) => {
      return { id, status, memoryMb: 2048, managed: true, blackbox: false };
    });
    this.send('snapshot', `"invokers":${JSON.stringify(invokers)},"inFlight":[]`);
  }

  ask(onOutcome: OnOutcome): void {
    // The id is padded to the length of a real activation id.
    const callId = `${this.epoch}${this.seq}`.padEnd(31, '-') + 'c';
    const call = `"callId":"${callId}","action":${this.actions[this.random.index(this.actions.length)]}`;
    this.questions.set(callId, { callId, call, askedMs: performance.now(), onOutcome });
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
    this.inFlight[place] = `"callId":"${callId}","invoker":${invoker}`;
    if (ended) this.send('completed', `${ended},"outcome":"ok"`);
    question.onOutcome(isInTime ? waitedMs : undefined);
  }

  /**
   * Like the plugin, it sends all ready messages in one write. A failed write shows up as a
   * question without an answer.
   */
  private send(type: string, fields: string): void {
    const origin = `"controller":"${BENCH_CONTROLLER_ID}","epoch":${this.epoch},"seq":${++this.seq}`;
    const text = `{"v":${PROTOCOL_VERSION},"type":"${type}",${origin},${fields}}`;
    writeTogether(this.writer);
    this.writer
      .xadd(this.keys.eventStream, 'MAXLEN', '~', STREAM_LENGTH, '*', STREAM_FIELD, text)
      .catch(() => undefined);
  }
}

function actionOf(index: number): Action {
  return {
    name: `bench/function-${index}`,
    revision: '1',
    caller: 'bench',
    memoryMb: index % 2 === 0 ? 256 : 512,
    timeoutMs: 60_000,
    maxConcurrent: 1,
    blackbox: false,
  };
}
