import { pollUntil } from '../../adapters/process/pause';
import type { Redis } from '../../adapters/redis/redis';
import { redisTimeMs } from '../../adapters/redis/clock';
import { readReports, type Aged } from '../../adapters/redis/reports';
import { readRollout, writeRollout } from '../../adapters/redis/rollout';
import { printable } from '../../lib/printable';
import type { RedisKeys } from '../../core/protocol/redis-keys';
import type { ControllerReport } from '../../core/protocol/reports';
import {
  changeRollout,
  follows,
  type Namespaces,
  type RolloutChange,
  type StoredRollout,
} from '../../core/protocol/rollout';

const CONFIRM_WITHIN_MS = 5000;
/** Two of a plugin's reads of the key. An earlier report may still speak of the old setting. */
const READ_WITHIN_MS = 500;

export interface RolloutState {
  readonly rollout: StoredRollout;
  readonly controllers: readonly Aged<ControllerReport>[];
  /** Why a change that was stored may not be in force. */
  readonly problem?: string;
  /** Redis's complaint, if it was full. The change is stored all the same. */
  readonly redisFull?: string;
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
  // A full Redis takes no report to confirm it. But it takes no question for the agent either, and
  // a plugin reads the key before it asks again, so "off" is in force already.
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

export function formatRollout({ rollout, controllers, redisFull }: RolloutState): string {
  const lines = controllers.map(
    ({ id, mode, namespaces, isLive, ageMs }) =>
      `Controller ${id}: ${mode}${forWhom(namespaces)}` +
      (isLive ? '' : ` (silent for ${Math.round(ageMs / 1000)} s)`),
  );
  if (lines.length === 0) lines.push('No controller has reported.');
  if (redisFull) {
    lines.push(
      `Redis is full (${redisFull}). Until it has room, controllers cannot report, ` +
        'and OpenWhisk places every call.',
    );
  }
  return [`Setting: ${describe(rollout)}`, ...lines].map(printable).join('\n');
}

function describe(rollout: StoredRollout): string {
  if (rollout === 'unset') return 'none, so each plugin follows its own settings';
  if (rollout === 'malformed') return 'malformed; give a mode to write it anew';
  const { mode, namespaces, experiment } = rollout;
  const windows = mode === 'experiment' ? `, in windows of ${experiment!.windowMs / 1000} s` : '';
  return `${mode}${forWhom(namespaces)}${windows}`;
}

function forWhom(namespaces: Namespaces): string {
  if (namespaces === undefined) return '';
  return ` for ${namespaces ? namespaces.join(', ') || 'no namespace' : 'all namespaces'}`;
}
