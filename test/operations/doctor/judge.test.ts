import { judge } from '../../../operations/doctor/judge';
import { aControllerReport } from '../../support/reports';

const SERVER = {
  version: '7.0.15',
  isReplica: false,
  usedBytes: 50,
  maxBytes: 100,
  evictionPolicy: 'noeviction',
  isAppendOnly: true,
  isDiskFailing: false,
};
const AGENT = {
  version: '1.0.0',
  role: 'active',
  ready: true,
  policy: 'whiskrank',
  guardTripped: false,
  swap: { id: 'a', refusal: null },
  kafka: 'connected',
  callsWithoutTiming: 2,
  usableInvokers: 4,
  unsampledInvokers: { count: 0, ids: [] },
  collectorVersions: ['1.0.0'],
};
const seen = (value) => ({ state: 'seen', value });
const failed = { state: 'failed', reason: 'refused' };
const aged = (id, ageMs) => ({ id, ageMs, isLive: ageMs < 5000 });
const agent = (fields = {}, ageMs = 500) => ({ ...AGENT, ...fields, ...aged('a', ageMs) });
const plugin = (fields = {}, ageMs = 500) => ({
  ...aControllerReport(fields),
  ...aged('0', ageMs),
});
const standby = agent({ role: 'standby' });

const inRedis = (fields) => ({
  redis: seen({
    server: SERVER,
    agents: [agent(), standby],
    controllers: [plugin()],
    unreadable: [],
    rollout: 'unset',
    placements: [],
    ...fields,
  }),
});
const server = (fields) => inRedis({ server: { ...SERVER, ...fields } });
const active = (fields) => inRedis({ agents: [agent(fields), standby] });
const loaded = (fields) => inRedis({ controllers: [plugin(fields)] });
const some = (...ids) => ({ count: ids.length, ids });
const keeping = (fields) => ({
  containers: {
    keeper: 'whiskrank',
    pause: null,
    reportingInvokers: 4,
    unreportingInvokers: some(),
    strayInvokers: some(),
    pluginVersions: ['1.0.0'],
    ...fields,
  },
});
const kept = (fields) => active(keeping(fields));
const placed = (counts) =>
  inRedis({
    placements: Object.entries(counts).flatMap(([reason, count]) =>
      Array(count).fill(reason === 'agent' ? null : reason),
    ),
  });

const HEALTHY = {
  version: '1.0.0',
  controller: seen({ invocationsPerMinute: 60_000, concurrentInvocations: 5000 }),
  sentinels: [{ address: 's1:26379' }],
  couchDb: { state: 'not-configured' },
  log: undefined,
  ...inRedis({}),
};

test.each([
  ['a healthy installation', {}],
  ['a good start in the log', { log: { start: 'started', balancer: 'WhiskRankBalancer' } }],
  ['an evicting policy with no limit', server({ maxBytes: 0, evictionPolicy: 'allkeys-lru' })],
  ['Redis 10', server({ version: '10.0.0' })],
  ['a stray timeout', placed({ agent: 3, timeout: 1 })],
  ['a small share of timeouts', placed({ agent: 300, timeout: 6 })],
  ["the roll-out's own fallbacks", placed({ agent: 5, 'not-enrolled': 90, experiment: 50 })],
  ['an experiment', loaded({ mode: 'experiment' })],
  [
    "a keeper in force, and the standby's pause",
    inRedis({
      agents: [agent(keeping({})), agent({ role: 'standby', ...keeping({ pause: 'standby' }) })],
    }),
  ],
  [
    'invokers without the plugin under stock',
    kept({ keeper: 'stock', unreportingInvokers: some(1) }),
  ],
  ['a pause that no invoker could notice', kept({ pause: 'guard', reportingInvokers: 0 })],
  [
    'old reports of agents, and that of one just replaced',
    inRedis({
      agents: [
        agent({ version: '0.1' }, 6000),
        agent({ usableInvokers: 0 }, 4000),
        agent(),
        standby,
      ],
    }),
  ],
])('finds nothing in %s', (_, facts) => {
  expect(judge({ ...HEALTHY, ...facts })).toEqual([]);
});

test.each([
  ['problem', 'redis-down', { redis: failed }, 'refused'],
  ['problem', 'redis-too-old', server({ version: '4.0.14' }), '4.0.14'],
  ['problem', 'redis-replica', server({ isReplica: true }), 'replica'],
  ['problem', 'redis-nearly-full', server({ usedBytes: 93 }), '93 %'],
  ['problem', 'redis-evicts', server({ evictionPolicy: 'volatile-lru' }), 'volatile-lru'],
  ['problem', 'redis-forgets', server({ isAppendOnly: false, maxBytes: 0 }), 'append-only'],
  ['problem', 'redis-disk-failing', server({ isDiskFailing: true }), 'cannot write'],
  ['note', 'redis-not-checked', inRedis({ server: undefined }), 'INFO'],
  [
    'problem',
    'sentinel-down',
    { sentinels: [{ address: 's1:1' }, { address: 's2:1', failure: 'refused' }] },
    's2:1 does not name the primary (refused). Sentinels that do: 1 of 2',
  ],
  ['problem', 'couchdb-down', { couchDb: failed }, 'refused'],
  ['problem', 'controller-down', { controller: failed }, 'refused'],
  ['note', 'controller-not-checked', { controller: { state: 'not-configured' } }, 'not checked'],
  ['note', 'controller-silent', inRedis({ controllers: [plugin(), plugin({}, 9000)] }), '9 s'],
  ['problem', 'plugin-not-loaded', inRedis({ controllers: [] }), 'answers'],
  ['problem', 'plugin-not-loaded', { log: { start: 'jar-missing' } }, 'class'],
  ['problem', 'plugin-not-loaded', { log: { start: 'started', balancer: 'Lean' } }, 'Lean'],
  ['problem', 'plugin-wrong-build', loaded({ runningOn: 'akka-2.13' }), 'runs on akka-2.13'],
  ['problem', 'plugin-wrong-build', { log: { start: 'wrong-build', error: 'AnError' } }, 'AnError'],
  ['problem', 'plugin-bad-setting', { log: { start: 'bad-setting', settings: ['A_B'] } }, 'A_B'],
  ['note', 'log-inconclusive', { log: { start: 'not-shown' } }, 'neither'],
  ['problem', 'fpc-on', loaded({ entitlementProvider: 'a.FPCEntitlementProvider' }), 'throttle'],
  ['problem', 'fpc-on', { log: { start: 'fpc' } }, 'balancer'],
  ['problem', 'default-throttles', loaded({ concurrentInvocations: 30 }), 'than 30 calls at once'],
  [
    'problem',
    'default-throttles',
    { controller: seen({ invocationsPerMinute: 60, concurrentInvocations: 30 }) },
    '60 calls a minute or 30 calls at once',
  ],
  ['problem', 'agent-down', inRedis({ agents: [agent({}, 6000)] }), 'No agent'],
  ['problem', 'agent-not-ready', active({ ready: false }), 'none'],
  ['note', 'no-standby', inRedis({ agents: [agent()] }), 'no standby'],
  ['problem', 'kafka-down', active({ kafka: 'unreachable', callsWithoutTiming: 99 }), 'Agent a'],
  ['note', 'kafka-off', active({ kafka: 'off', callsWithoutTiming: 99 }), 'Kafka'],
  ['problem', 'events-off', active({ callsWithoutTiming: 99 }), '99 calls'],
  ['problem', 'no-invokers', active({ usableInvokers: 0 }), 'no usable'],
  [
    'problem',
    'collector-stale',
    active({ unsampledInvokers: { count: 5, ids: [2, 7] } }),
    'invokers 2, 7 and 3 more',
  ],
  [
    'problem',
    'containers-not-reused',
    active({ view: { wrongGuesses: 19, invokersWithoutReuse: { count: 1, ids: [3] } } }),
    'on invoker 3,',
  ],
  [
    'problem',
    'many-wrong-guesses',
    active({ view: { wrongGuesses: 20, invokersWithoutReuse: { count: 0, ids: [] } } }),
    '20 of the last 200',
  ],
  ['problem', 'guard-tripped', active({ guardTripped: true }), 'places all calls'],
  [
    'problem',
    'guard-tripped',
    active({ guardTripped: true, bannedNamespaces: { count: 3, names: ['blog', 'shop'] } }),
    'whiskrank out of service, so OpenWhisk places the calls of blog, shop and 1 more',
  ],
  ['problem', 'agents-differ', active({ policy: 'hiku' }), 'hiku, whiskrank'],
  [
    'problem',
    'agents-differ',
    inRedis({
      agents: [agent(keeping({})), agent({ role: 'standby', ...keeping({ keeper: 'cidre' }) })],
    }),
    'whiskrank, cidre',
  ],
  ['note', 'invoker-without-plugin', kept({ unreportingInvokers: some(1, 3) }), 'invokers 1, 3'],
  ['note', 'keeper-paused', kept({ pause: 'off', strayInvokers: some(2) }), 'the roll-out is off'],
  ['problem', 'keeper-not-followed', kept({ strayInvokers: some(2) }), 'by invoker 2'],
  [
    'problem',
    'versions-differ',
    kept({ pluginVersions: ['2.0.0'] }),
    "2.0.0 (an invoker's plugin)",
  ],
  ['problem', 'swap-refused', active({ swap: { id: 'b', refusal: 'gives NaN' } }), 'gives NaN'],
  ['problem', 'versions-differ', { version: '2.0.0' }, '2.0.0 (this command)'],
  ['problem', 'versions-differ', active({ version: '2.0.0' }), '2.0.0 (agent a)'],
  ['problem', 'versions-differ', loaded({ version: '2.0.0' }), '2.0.0 (plugin 0)'],
  ['problem', 'versions-differ', active({ collectorVersions: ['2.0.0'] }), '2.0.0 (collectors)'],
  ['problem', 'versions-differ', inRedis({ unreadable: ['x'] }), 'reports of x'],
  ['note', 'rollout-off', loaded({ mode: 'off' }), 'off'],
  ['note', 'rollout-shadow', loaded({ mode: 'shadow' }), 'shadow'],
  ['problem', 'rollout-differs', inRedis({ rollout: { mode: 'off' } }), 'on, off'],
  ['problem', 'rollout-malformed', inRedis({ rollout: 'malformed' }), 'cannot be read'],
  [
    'problem',
    'many-fallbacks',
    placed({ agent: 10, timeout: 2, 'breaker-open': 8, 'not-enrolled': 900 }),
    '10 of the latest 20 calls for the agent fell back to stock: breaker-open=8 timeout=2',
  ],
])('%s: %s (%#)', (level, code, facts, words) => {
  expect(judge({ ...HEALTHY, ...facts })).toEqual([
    { level, code, message: expect.stringContaining(words), remedy: expect.stringMatching(/\w/) },
  ]);
});

test('with no address and no report, the plugin is not blamed, and problems come first', () => {
  const facts = { controller: { state: 'not-configured' }, ...inRedis({ controllers: [] }) };
  const codes = judge({ ...HEALTHY, ...facts }).map(({ code }) => code);
  expect(codes).toEqual(['no-controller', 'controller-not-checked']);
});
