import { z } from 'zod';
import { ActivationStore } from '../../adapters/openwhisk/couchdb';
import { textOfEntry } from '../../adapters/redis/event-stream';
import { readDefaultThrottles } from '../../adapters/openwhisk/api';
import { readOpenWhiskCa } from '../../adapters/openwhisk/request';
import { redisVariables, type Redis } from '../../adapters/redis/redis';
import { surveySentinels } from '../../adapters/redis/sentinel-survey';
import { readEnvironment } from '../../adapters/process/environment';
import { redisTimeMs } from '../../adapters/redis/clock';
import { readReports } from '../../adapters/redis/reports';
import { readRollout } from '../../adapters/redis/rollout';
import { VERSION } from '../../adapters/process/version';
import { InputError, parseInput } from '../../lib/input-error';
import { controllerMessageSchema } from '../../core/protocol/controller-messages';
import { parseJson } from '../../lib/parse-json';
import type { RedisKeys } from '../../core/protocol/redis-keys';
import {
  controllerUrlSchema,
  readCouchDbSettings,
  readWskProperties,
} from '../../adapters/openwhisk/settings';
import { withRedis } from '../../adapters/redis/with-redis';
import { readControllerLog } from './controller-log';
import type { Facts, Failed, RedisFacts, Seen } from './facts';

const PROBE_TIMEOUT_MS = 4000;
const LATEST_EVENTS = 1000;
/** Older fallbacks are ignored, since their cause may have been mended. */
const LATEST_EVENTS_MAX_AGE_MS = 60_000;
const NOT_CONFIGURED = { state: 'not-configured' } as const;

export async function gatherFacts(options: {
  controller?: string;
  controllerLog?: string;
}): Promise<Facts> {
  const { controllerLog } = options;
  const url = await controllerUrl(options.controller);
  const ca = readOpenWhiskCa(process.env);
  const database = process.env.WHISKRANK_COUCHDB_URL ? readCouchDbSettings(process.env) : undefined;
  const address = readEnvironment(z.object(redisVariables), process.env);
  // The log is read first, so that a long one does not use up the probes' deadlines.
  const log = controllerLog === undefined ? undefined : await readControllerLog(controllerLog);
  const [redis, sentinels, controller, couchDb] = await Promise.all([
    probe(withRedis(readRedis, address, { acceptsReplica: true })),
    // A file of certificates that cannot be read is already Redis's finding.
    probe(surveySentinels(address)).then((seen) => (seen.state === 'seen' ? seen.value : [])),
    url ? probe(readDefaultThrottles({ url, ca }, PROBE_TIMEOUT_MS)) : NOT_CONFIGURED,
    database ? probe(new ActivationStore(database, PROBE_TIMEOUT_MS).check()) : NOT_CONFIGURED,
  ]);
  return { version: VERSION, redis, sentinels, controller, couchDb, log };
}

/** Undefined if none is given and wsk's properties hold no usable one. */
async function controllerUrl(option: string | undefined): Promise<string | undefined> {
  const given = option || process.env.WHISKRANK_OPENWHISK_URL;
  if (!given) return controllerUrlSchema.safeParse((await readWskProperties(process.env)).url).data;
  const source = option ? '--controller' : 'WHISKRANK_OPENWHISK_URL';
  return parseInput(controllerUrlSchema, given, source, { secret: true });
}

/**
 * Only an `InputError` is reported as a finding, because the adapters keep secrets out of those.
 */
async function probe<Value>(asking: Promise<Value>): Promise<Seen<Value> | Failed> {
  try {
    return { state: 'seen', value: await asking };
  } catch (error) {
    if (error instanceof InputError) return { state: 'failed', reason: error.message };
    throw error;
  }
}

async function readRedis(redis: Redis, keys: RedisKeys): Promise<RedisFacts> {
  const [server, reports, rollout, placements] = await Promise.all([
    readServer(redis),
    readReports(redis, keys),
    readRollout(redis, keys),
    readPlacements(redis, keys),
  ]);
  return { server, ...reports, rollout, placements };
}

async function readServer(redis: Redis): Promise<RedisFacts['server']> {
  // INFO may be refused. If the connection is lost instead, the other reads report that.
  const info = await redis.info().catch(() => undefined);
  if (info === undefined) return undefined;
  const field = (name: string): string | undefined =>
    new RegExp(`^${name}:(\\S+)`, 'm').exec(info)?.[1];
  return {
    version: field('redis_version') ?? 'unknown',
    isReplica: field('role') === 'slave',
    usedBytes: Number(field('used_memory') ?? 0),
    maxBytes: Number(field('maxmemory') ?? 0),
    evictionPolicy: field('maxmemory_policy') ?? 'noeviction',
    isAppendOnly: field('aof_enabled') !== '0',
    isDiskFailing: ['write', 'bgrewrite'].some((job) => field(`aof_last_${job}_status`) === 'err'),
  };
}

async function readPlacements(redis: Redis, keys: RedisKeys): Promise<RedisFacts['placements']> {
  // This also spares a Redis that is too old for streams a command that it does not know.
  if (!(await redis.exists(keys.eventStream))) return [];
  const fromMs = Math.floor(await redisTimeMs(redis)) - LATEST_EVENTS_MAX_AGE_MS;
  const entries = await redis.xrevrange(keys.eventStream, '+', fromMs, 'COUNT', LATEST_EVENTS);
  return entries.flatMap(([, fields]) => {
    const event = parseJson(controllerMessageSchema, textOfEntry(fields));
    return event?.type === 'placed' ? [event.fallback] : [];
  });
}
