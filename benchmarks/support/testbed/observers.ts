import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { Redis } from 'ioredis';
import { Kafka, logLevel } from 'kafkajs';
import { readReports, type Reports } from '../../../adapters/redis/reports';
import { streamEventSchema, type EventOf } from '../../../core/protocol/events';
import { hostSampleSchema, type HostSample } from '../../../core/protocol/host-sample';
import { DEFAULT_REDIS_PREFIX, redisKeys } from '../../../core/protocol/redis-keys';
import { timingFromUserEvent } from '../../../core/protocol/timing-record';
import { eventually } from '../eventually';
import type { Testbed } from './testbed';

type PlacedMessage = EventOf<'placed'>;

/** A testbed, or whatever else knows where its Redis is. */
export type RedisPlace = { address(service: 'REDIS'): string };

const keys = redisKeys(DEFAULT_REDIS_PREFIX);

/** Where each call ran, as the invokers report on Kafka's `events` topic. Fails if one ran twice. */
export async function invokersThatRan(testbed: Testbed, callIds: string[]): Promise<number[]> {
  const kafka = new Kafka({ brokers: [testbed.address('KAFKA')], logLevel: logLevel.NOTHING });
  const consumer = kafka.consumer({ groupId: `test-${randomUUID()}`, maxWaitTimeInMs: 200 });
  const runs = new Map<string, number[]>(callIds.map((id) => [id, []]));
  try {
    await consumer.connect();
    await consumer.subscribe({ topics: ['events'], fromBeginning: true });
    await consumer.run({
      autoCommit: false,
      eachMessage: async ({ message }) => {
        const timing = timingFromUserEvent(String(message.value));
        if (timing) runs.get(timing.callId)?.push(timing.invoker);
      },
    });
    await eventually(() =>
      assert.deepEqual(
        callIds.filter((id) => runs.get(id)!.length !== 1),
        [],
      ),
    );
    return callIds.map((id) => runs.get(id)![0]!);
  } finally {
    await consumer.disconnect();
  }
}

export async function withRedis<T>(
  testbed: RedisPlace,
  use: (redis: Redis) => Promise<T>,
): Promise<T> {
  const redis = new Redis(`redis://${testbed.address('REDIS')}`, { commandTimeout: 30_000 });
  try {
    return await use(redis);
  } finally {
    redis.disconnect();
  }
}

/** The plugin's `placed` events, by call. */
export async function placements(testbed: RedisPlace): Promise<Map<string, PlacedMessage>> {
  const entries = await withRedis(testbed, (redis) => redis.xrange(keys.eventStream, '-', '+'));
  const events = entries.map(([, fields]) => streamEventSchema.parse(JSON.parse(fields[1]!)));
  const placed = events.filter((event) => event.type === 'placed');
  return new Map(placed.map((event) => [event.callId, event]));
}

/** What the plugins and the agents say of themselves. */
export function reports(testbed: RedisPlace): Promise<Reports> {
  return withRedis(testbed, (redis) => readReports(redis, keys));
}

/** Every command that Redis gets during `work`, so published messages as well as stored ones. */
export function redisTrafficDuring(testbed: Testbed, work: () => Promise<void>): Promise<string> {
  return withRedis(testbed, async (redis) => {
    const monitor = await redis.monitor();
    const commands: string[] = [];
    monitor.on('monitor', (_, args: string[]) => commands.push(args.join(' ')));
    await work().finally(() => monitor.disconnect());
    return commands.join('\n');
  });
}

export function samplesDuring(
  testbed: RedisPlace,
  work: () => Promise<void>,
): Promise<HostSample[]> {
  return withRedis(testbed, async (redis) => {
    const texts: string[] = [];
    redis.on('message', (_, text) => texts.push(text));
    await redis.subscribe(keys.sampleChannel);
    await work();
    return texts.map((text) => hostSampleSchema.parse(JSON.parse(text)));
  });
}
