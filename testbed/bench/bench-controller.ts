import { subscribe, type Redis } from '../../adapters/redis';
import {
  PROTOCOL_VERSION,
  type Action,
  type AgentMessage,
} from '../../core/protocol/controller-messages';
import { HOST_METRIC_NAMES } from '../../core/protocol/host-sample';
import { STREAM_FIELD, type RedisKeys } from '../../core/protocol/redis-keys';
import { Random } from '../../core/random';

export const BENCH_CONTROLLER_ID = 'whiskrank-bench';
/** Far past the plugin's deadline, so that a slow answer is measured and not cut off. */
const ANSWER_WITHIN_MS = 1000;
const STREAM_LENGTH = 100_000;
const FUNCTIONS = 10;
const CALLS_IN_FLIGHT_PER_INVOKER = 3;

const ACTIONS = Array.from({ length: FUNCTIONS }, (_, index): Action => ({
  name: `bench/function-${index}`,
  revision: '1',
  caller: 'bench',
  memoryMb: index % 2 === 0 ? 256 : 512,
  timeoutMs: 60_000,
  maxConcurrent: 1,
  blackbox: false,
}));

/** Plays a controller and its collectors: each call costs the agent all three of its events. */
export class BenchController {
  private readonly epoch = Date.now();
  private readonly random = new Random('bench');
  private readonly waiting = new Map<string, (ranked: readonly number[]) => void>();
  private readonly inFlight: { callId: string; invoker: number }[] = [];
  private readonly unsubscribe: () => void;
  private seq = 0;

  constructor(
    private readonly writer: Redis,
    subscriber: Redis,
    private readonly keys: RedisKeys,
    private readonly invokers: number,
  ) {
    this.unsubscribe = subscribe(subscriber, keys.answerChannel(BENCH_CONTROLLER_ID), (text) => {
      const message = JSON.parse(text) as AgentMessage;
      if (message.type === 'answer') this.waiting.get(message.callId)?.(message.ranked);
    });
  }

  /** An empty cluster. With its invokers down, the agent also forgets their containers. */
  sendSnapshot(status: 'up' | 'down'): void {
    this.inFlight.length = 0;
    const invokers = Array.from({ length: this.invokers }, (_, id) => {
      return { id, status, memoryMb: 2048, managed: true, blackbox: false };
    });
    this.send('snapshot', { invokers, inFlight: [] });
  }

  sendSamples(): void {
    for (let invoker = 0; invoker < this.invokers; invoker++) {
      const sample = {
        v: PROTOCOL_VERSION,
        type: 'sample',
        invoker,
        intervalMs: 1000,
        cores: 8,
        memoryTotalBytes: 2 ** 34,
        metrics: Object.fromEntries(HOST_METRIC_NAMES.map((name) => [name, this.random.index(99)])),
        cpuPressure: null,
        missing: [],
      };
      this.writer.publish(this.keys.sampleChannel, JSON.stringify(sample)).catch(ignore);
    }
  }

  /** Returns the time from question to answer, or undefined if no ranking came. */
  async placeCall(): Promise<number | undefined> {
    const callId = `${this.epoch}-${this.seq}`;
    const action = ACTIONS[this.random.index(FUNCTIONS)]!;
    let deadline: NodeJS.Timeout | undefined;
    const askedMs = performance.now();
    const [invoker] = await new Promise<readonly number[]>((resolve) => {
      this.waiting.set(callId, resolve);
      deadline = setTimeout(resolve, ANSWER_WITHIN_MS, []);
      this.send('arrived', { callId, action, answerWithinMs: ANSWER_WITHIN_MS });
    });
    const waitedMs = performance.now() - askedMs;
    clearTimeout(deadline);
    this.waiting.delete(callId);
    if (invoker === undefined) return undefined;

    this.send('placed', { callId, action, invoker, fallback: null, waitedMs });
    this.inFlight.push({ callId, invoker });
    if (this.inFlight.length > CALLS_IN_FLIGHT_PER_INVOKER * this.invokers) {
      this.send('completed', { outcome: 'ok', ...this.inFlight.shift() });
    }
    return waitedMs;
  }

  close(): void {
    this.unsubscribe();
  }

  private send(type: string, fields: object): void {
    // A literal that begins with a spread is slow enough for its garbage to show in the tail.
    const text = JSON.stringify({
      v: PROTOCOL_VERSION,
      controller: BENCH_CONTROLLER_ID,
      epoch: this.epoch,
      seq: ++this.seq,
      type,
      ...fields,
    });
    this.writer
      .xadd(this.keys.eventStream, 'MAXLEN', '~', STREAM_LENGTH, '*', STREAM_FIELD, text)
      .catch(ignore);
  }
}

/** A failed write shows as an unanswered call. */
function ignore(): void {}
