import { z } from 'zod';
import { kafkaVariables, topicFollower } from '../../adapters/kafka/kafka';
import { createLogger } from '../../adapters/process/logger';
import { pollUntil } from '../../adapters/process/pause';
import { subscribe } from '../../adapters/redis/redis';
import { redisKeys } from '../../core/protocol/redis-keys';
import { timingFromUserEvent } from '../../core/protocol/timing-record';
import { trajectoryRecordSchema, type OutcomeRecord } from '../../core/protocol/trajectory-format';
import { InputError, messageOf } from '../../lib/input-error';
import { parseJson } from '../../lib/parse-json';
import type { OpenWhiskScheduler, Testbed } from './testbed';

/** Longer than the 5 s for which the agent waits for a timing record. */
const RECORD_TIMEOUT_MS = 8000;
const MAX_RECORDS = 200_000;
const logger = createLogger('whiskrank', 'silent');

/** Collects what CouchDB's records do not say about a run: where each call went, and why. */
export class RunObserver {
  /** The agent's trajectory records, as it would log them. */
  readonly lines: string[] = [];
  readonly outcomes = new Map<string, OutcomeRecord>();
  readonly invokers = new Map<string, number>();
  private readonly stopping = new AbortController();

  /** Returns once the subscription is in place, so that no later record is missed. */
  async followAgent(address: Testbed['redis']): Promise<void> {
    const { trialChannel } = redisKeys(address.WHISKRANK_REDIS_PREFIX);
    const { redis, stop } = subscribe(address, logger, trialChannel, (line) => {
      const record = parseJson(trajectoryRecordSchema, line);
      if (!record || this.lines.length >= MAX_RECORDS) return;
      this.lines.push(line);
      if (record.type !== 'outcome') return;
      this.outcomes.set(record.callId, record);
      this.invokers.set(record.callId, record.invoker);
    });
    this.stopping.signal.onabort = stop;
    await pollUntil(() => redis.status === 'ready', Boolean, RECORD_TIMEOUT_MS);
    await redis.subscribe(trialChannel).catch((error: unknown) => {
      throw new InputError(`cannot follow ${trialChannel} in Redis: ${messageOf(error)}`);
    });
  }

  async followInvokers({ kafkaBroker, eventsTopic }: OpenWhiskScheduler): Promise<void> {
    const settings = z
      .object(kafkaVariables)
      .parse({ WHISKRANK_KAFKA_BROKERS: kafkaBroker, WHISKRANK_KAFKA_TOPIC: eventsTopic });
    const kafka = topicFollower(settings, logger)!;
    void kafka.run((text) => {
      const timing = timingFromUserEvent(text);
      if (timing && this.invokers.size < MAX_RECORDS)
        this.invokers.set(timing.callId, timing.invoker);
    }, this.stopping.signal);
    if (!(await pollUntil(() => kafka.connected, Boolean, RECORD_TIMEOUT_MS))) {
      throw new InputError(`cannot follow Kafka at ${kafkaBroker}`);
    }
  }

  async awaitInvokersOf(callIds: readonly string[]): Promise<void> {
    const unplaced = (): number => callIds.filter((id) => !this.invokers.has(id)).length;
    const count = await pollUntil(unplaced, (left) => left === 0, RECORD_TIMEOUT_MS);
    if (count > 0) throw new InputError(`nothing was heard of ${count} of ${callIds.length} calls`);
  }

  /** Whether an invoker has reported the call's end. */
  hasRun(callId: string): boolean {
    const outcome = this.outcomes.get(callId);
    return outcome ? Boolean(outcome.timing) : this.invokers.has(callId);
  }

  stop(): void {
    this.stopping.abort();
  }
}
