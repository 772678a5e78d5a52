import { KeyNamespace } from '../../adapters/openwhisk/key-namespace';
import { pollUntil } from '../../adapters/process/pause';
import type { Redis } from '../../adapters/redis/redis';
import { redisTimeMs } from '../../adapters/redis/clock';
import { readReports, type Aged } from '../../adapters/redis/reports';
import { readRollout, writeRollout } from '../../adapters/redis/rollout';
import { printable } from '../../lib/printable';
import { DEFAULT_NAMESPACE } from '../../core/openwhisk/action-name';
import type { RedisKeys } from '../../core/protocol/redis-keys';
import {
  CONFIRM_WITHIN_MS,
  READ_WITHIN_MS,
  type ControllerReport,
} from '../../core/protocol/reports';
import {
  changeRollout,
  follows,
  type RolloutChange,
  type StoredRollout,
} from '../../core/protocol/rollout';

export interface RolloutState {
  readonly rollout: StoredRollout;
  readonly controllers: readonly Aged<ControllerReport>[];
  /** Why a change that was stored may not be in force. */
  readonly problem?: string;
  /** Redis's complaint, if it was full. The change is stored all the same. */
  readonly redisFull?: string;
}

/** Replaces `_` by the key's namespace, since controllers know a caller only by its real name. */
export async function resolveNamespaces(namespaces: string[]): Promise<string[]> {
  if (!namespaces.includes(DEFAULT_NAMESPACE)) return namespaces;
  const own = await new KeyNamespace(process.env).nameFor(DEFAULT_NAMESPACE, '--namespaces guest');
  return [...new Set(namespaces.map((name) => (name === DEFAULT_NAMESPACE ? own : name)))];
}

export async function showRollout(redis: Redis, keys: RedisKeys): Promise<RolloutState> {
  const { controllers } = await readReports(redis, keys);
  return { rollout: await readRollout(redis, keys), controllers };
}

/** Stores the change, and waits for the controllers to confirm it. */
export async function applyRollout(
  redis: Redis,
  keys: RedisKeys,
  change: RolloutChange,
): Promise<RolloutState> {
  const known = (await readReports(redis, keys)).controllers;
  const live = known.filter(({ isLive }) => isLive);
  const stored = await readRollout(redis, keys);
  const nowMs = Math.floor(await redisTimeMs(redis));
  const rollout = changeRollout(stored, live, change, nowMs);
  const redisFull = await writeRollout(redis, keys, rollout);
  // A full Redis refuses the reports that would confirm the change. But it refuses questions for
  // the agent too, and a plugin reads the setting before it asks again, so "off" is already in force.
  if (redisFull && rollout.mode === 'off' && known.length > 0) {
    return { rollout, controllers: known, redisFull };
  }

  const awaited = new Set(live.map(({ id }) => id));
  const readState = async (): Promise<RolloutState> => {
    const { controllers } = await readReports(redis, keys);
    for (const { id, isLive } of controllers) if (isLive) awaited.add(id);
    const confirmed = controllers
      .filter((report) => report.atMs >= nowMs + READ_WITHIN_MS && follows(report, rollout))
      .map(({ id }) => id);
    return { rollout, controllers, redisFull, problem: problemOf(awaited, confirmed) };
  };
  return pollUntil(readState, ({ problem }) => !problem, CONFIRM_WITHIN_MS);
}

function problemOf(awaited: ReadonlySet<string>, confirmed: readonly string[]): string | undefined {
  const silent = [...awaited].filter((id) => !confirmed.includes(id));
  if (awaited.size > 0 && silent.length === 0) return undefined;
  const what =
    awaited.size === 0
      ? 'no controller is reporting to this Redis and prefix'
      : `controller ${silent.join(', ')} did not confirm it within ${CONFIRM_WITHIN_MS / 1000} s`;
  return `the setting is stored, but ${printable(what)}; run \`whiskrank doctor\``;
}
