import { ROLLOUT_FALLBACKS } from '../../core/protocol/rollout';
import { note, problem, type Facts, type Finding, type RedisFacts } from './facts';

const MIN_MAJOR_VERSION = 5;
const NEARLY_FULL_SHARE = 0.9;
const HIGH_FALLBACK_SHARE = 0.05;
/** So that a stray timeout on a quiet cluster is no alarm. */
const MIN_FALLBACKS = 5;

export function* judgeRedisServer(server: RedisFacts['server']): Iterable<Finding> {
  if (!server) {
    yield note(
      'redis-not-checked',
      'Redis refused INFO, so its version, memory and persistence were not checked.',
      'Allow this user the INFO command.',
    );
    return;
  }
  const { version, isReplica, usedBytes, maxBytes, evictionPolicy } = server;
  if (parseInt(version, 10) < MIN_MAJOR_VERSION) {
    yield problem(
      'redis-too-old',
      `Redis ${version} has no streams.`,
      `Use Redis ${MIN_MAJOR_VERSION} or later.`,
    );
  }
  if (isReplica) {
    yield problem('redis-replica', 'This Redis is a replica.', 'Give the URL of its primary.');
  }
  if (!server.isAppendOnly) {
    yield problem(
      'redis-forgets',
      'Redis keeps no append-only file, so its restart can undo the roll-out, drains, a swap, ' +
        "workflows and the selector's figures.",
      'Run `redis-cli CONFIG SET appendonly yes`, then put `appendonly yes` in its configuration, ' +
        'with its `dir` on a lasting disk.',
    );
  } else if (server.isDiskFailing) {
    yield problem(
      'redis-disk-failing',
      'Redis cannot write or compact its append-only file, and refuses changes while it cannot write.',
      "Free space on its disk; Redis's log gives the reason.",
    );
  }
  // Without a limit, Redis neither refuses writes nor evicts.
  if (maxBytes === 0) return;
  if (usedBytes >= NEARLY_FULL_SHARE * maxBytes) {
    yield problem(
      'redis-nearly-full',
      `Redis uses ${Math.round((100 * usedBytes) / maxBytes)} % of its maxmemory.`,
      "Raise maxmemory, or lower the plugin's WHISKRANK_MAX_STREAM_EVENTS.",
    );
  }
  if (evictionPolicy !== 'noeviction') {
    yield problem(
      'redis-evicts',
      `Redis's maxmemory-policy is ${evictionPolicy}, which may delete WhiskRank's keys.`,
      'Set maxmemory-policy to noeviction.',
    );
  }
}

/** A problem even while Redis works, because a failover needs most of the sentinels. */
export function* judgeSentinels(sentinels: Facts['sentinels']): Iterable<Finding> {
  const answering = sentinels.filter(({ failure }) => failure === undefined).length;
  for (const { address, failure } of sentinels) {
    if (failure === undefined) continue;
    yield problem(
      'sentinel-down',
      `The sentinel ${address} does not name the primary (${failure}). ` +
        `Sentinels that do: ${answering} of ${sentinels.length}.`,
      'Start it, or mend WHISKRANK_REDIS_URL. A failover needs more than half of the sentinels.',
    );
  }
}

export function* judgeFallbacks(placements: RedisFacts['placements']): Iterable<Finding> {
  const wanted = placements.filter((reason) => !ROLLOUT_FALLBACKS.includes(reason ?? ''));
  const reasons = wanted.filter((reason) => reason !== null);
  if (reasons.length < Math.max(MIN_FALLBACKS, HIGH_FALLBACK_SHARE * wanted.length)) return;
  const counts = new Map<string, number>();
  for (const reason of reasons) counts.set(reason, (counts.get(reason) ?? 0) + 1);
  const commonestFirst = [...counts].sort(([, a], [, b]) => b - a);
  yield problem(
    'many-fallbacks',
    `${reasons.length} of the latest ${wanted.length} calls for the agent fell back to stock: ` +
      `${commonestFirst.map(([reason, count]) => `${reason}=${count}`).join(' ')}.`,
    remedyFor(commonestFirst[0]![0]),
  );
}

function remedyFor(reason: string): string {
  switch (reason) {
    case 'timeout':
    case 'breaker-open':
    case 'agent-silent':
    case 'overloaded':
      return 'See that an agent runs and that it and Redis have CPU, or raise WHISKRANK_TIMEOUT_MS.';
    case 'guard':
      return 'Put a better policy in service with `whiskrank swap`.';
    default:
      return "docs/monitoring.md explains each reason; the agent's and the controller's logs say more.";
  }
}
