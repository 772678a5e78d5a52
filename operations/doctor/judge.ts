import { note, problem, type Facts, type Finding, type RedisFacts } from './facts';
import { judgeAgents } from './judge-agents';
import { judgeControllers, judgeLog } from './judge-controllers';
import { judgeFallbacks, judgeRedisServer, judgeSentinels } from './judge-redis';

const SAME_VERSION = 'Install the same version of WhiskRank everywhere.';

/** Problems first, and among them causes before their effects. */
export function judge(facts: Facts): Finding[] {
  const findings = [...judgeInOrder(facts)];
  const ofLevel = (wanted: Finding['level']): Finding[] =>
    findings.filter(({ level }) => level === wanted);
  return [...ofLevel('problem'), ...ofLevel('note')];
}

function* judgeInOrder(facts: Facts): Iterable<Finding> {
  const { version, redis, sentinels, controller, couchDb, log } = facts;
  if (log) yield* judgeLog(log);
  yield* judgeSentinels(sentinels);
  if (redis.state === 'failed') {
    yield problem(
      'redis-down',
      `Redis cannot be read, so plugins, agents and collectors were not checked: ${redis.reason}`,
      "Start Redis, or give this command the agent's WHISKRANK_REDIS_URL.",
    );
    yield* judgeControllers(controller, undefined);
  } else {
    const { server, rollout, placements } = redis.value;
    const agents = redis.value.agents.filter(({ isLive }) => isLive);
    const controllers = redis.value.controllers.filter(({ isLive }) => isLive);
    yield* judgeRedisServer(server);
    yield* judgeUnreadable(redis.value.unreadable);
    yield* judgeControllers(controller, controllers);
    yield* judgeStoppedControllers(redis.value.controllers);
    yield* judgeAgents(agents);
    yield* judgeVersions(version, { agents, controllers });
    yield* judgeRollout({ rollout, controllers });
    yield* judgeDrains(controllers);
    yield* judgeFallbacks(placements);
  }
  if (couchDb.state === 'failed') {
    yield problem('couchdb-down', couchDb.reason, 'Start CouchDB, or mend that variable.');
  }
}

function* judgeUnreadable(writers: readonly string[]): Iterable<Finding> {
  if (writers.length === 0) return;
  yield problem(
    'versions-differ',
    `This version of WhiskRank cannot read the reports of ${writers.join(', ')}.`,
    SAME_VERSION,
  );
}

/** A note, since a controller that was removed on purpose leaves its report for an hour. */
function* judgeStoppedControllers(controllers: RedisFacts['controllers']): Iterable<Finding> {
  for (const { id, ageMs } of controllers.filter(({ isLive }) => !isLive)) {
    yield note(
      'controller-silent',
      `Controller ${id} last reported ${Math.round(ageMs / 1000)} s ago.`,
      'Unless it was removed, see whether it runs and can reach Redis.',
    );
  }
}

function* judgeVersions(
  own: string,
  { agents, controllers }: Pick<RedisFacts, 'agents' | 'controllers'>,
): Iterable<Finding> {
  const parts = [
    { name: 'this command', version: own },
    ...agents.map(({ id, version }) => ({ name: `agent ${id}`, version })),
    ...controllers.map(({ id, version }) => ({ name: `plugin ${id}`, version })),
    ...[...new Set(agents.flatMap((agent) => agent.containers?.pluginVersions ?? []))].map(
      (version) => ({ name: "an invoker's plugin", version }),
    ),
    ...[...new Set(agents.flatMap((agent) => agent.collectorVersions))].map((version) => ({
      name: 'collectors',
      version,
    })),
  ];
  const versions = [...new Set(parts.map(({ version }) => version))];
  if (versions.length === 1) return;
  const groups = versions.map((version) => {
    const names = parts.filter((part) => part.version === version).map(({ name }) => name);
    return `${version} (${names.join(', ')})`;
  });
  yield problem('versions-differ', `Versions differ: ${groups.join('; ')}.`, SAME_VERSION);
}

function* judgeDrains(controllers: RedisFacts['controllers']): Iterable<Finding> {
  const reports = controllers.flatMap(({ drains = [] }) => drains);
  const ids = new Set(reports.filter(({ phase }) => phase === 'drained').map(({ id }) => id));
  if (ids.size === 0) return;
  yield note(
    'invokers-drained',
    `These invokers are drained, and get no calls: ${[...ids].join(', ')}.`,
    '`whiskrank undrain ID` brings one back.',
  );
}

function* judgeRollout({
  rollout,
  controllers,
}: Pick<RedisFacts, 'rollout' | 'controllers'>): Iterable<Finding> {
  if (rollout === 'malformed') {
    yield problem(
      'rollout-malformed',
      "The roll-out's key cannot be read.",
      'Write it anew with `whiskrank rollout MODE`.',
    );
  }
  const modes = new Set(controllers.map(({ mode }) => mode));
  if (typeof rollout === 'object') modes.add(rollout.mode);
  if (modes.size > 1) {
    yield problem(
      'rollout-differs',
      `Several roll-out modes are set or in force: ${[...modes].join(', ')}.`,
      'See `whiskrank rollout`. A controller follows a change within seconds if it can read the key.',
    );
  } else if (modes.has('off') || modes.has('shadow')) {
    const [mode] = modes;
    yield note(
      `rollout-${mode}`,
      `The roll-out's mode is ${mode}, so OpenWhisk places every call by itself.`,
      '`whiskrank rollout on` puts the policy in charge.',
    );
  }
}
