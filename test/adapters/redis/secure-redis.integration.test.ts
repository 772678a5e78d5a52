import { readFileSync } from 'node:fs';
import { Redis } from 'ioredis';
import { pino } from 'pino';
import { LOOPBACK } from '../../../adapters/network/free-ports';
import { VERSION } from '../../../adapters/process/version';
import { Agent } from '../../../agent/agent';
import { readAgentSettings } from '../../../agent/settings';
import { resolvePolicy } from '../../../adapters/policies/resolve-policy';
import { runCollector } from '../../../collector/collector';
import { readCollectorConfig } from '../../../collector/config';
import { makeCertificates } from '../../support/certificates';
import { scratchFolder, whiskrank } from '../../support/cli';
import { anAction, someInvokers } from '../../support/cluster';
import { eventually } from '../../../benchmarks/support/eventually';
import { startRedis } from '../../support/servers/redis';

/** As the manual gives them. */
const RULES = {
  collector: 'resetchannels &whiskrank:samples +info +publish',
  agent:
    '~whiskrank:* resetchannels &whiskrank:samples &whiskrank:answers:* +info +time +subscribe ' +
    '+publish +xread +xrange +get +set +del +pexpire +pttl +eval +hget +hmget +hgetall +hset +hdel ' +
    '+hincrby',
};
const PASSWORD = 's3cret/p@ss';
const certificates = makeCertificates(scratchFolder());
let server, admin;

/** The agent and a collector, each as its own user. */
async function startBoth({ password = PASSWORD, caFile = certificates.caFile } = {}) {
  const logs = { agent: [], collector: [] };
  const logger = (user) => pino({ level: 'trace' }, { write: (line) => logs[user].push(line) });
  const variables = (user) => ({
    WHISKRANK_REDIS_URL: `rediss://${user}:${encodeURIComponent(password)}@${LOOPBACK}:${server.port}`,
    WHISKRANK_REDIS_CA_FILE: caFile,
    WHISKRANK_HTTP_PORT: '0',
    WHISKRANK_INVOKER_ID: '0',
    WHISKRANK_SAMPLE_INTERVAL_MS: '250',
  });
  const policy = await resolvePolicy('hiku');
  const agent = await Agent.start(readAgentSettings(variables('agent')), policy, logger('agent'));
  const stopping = new AbortController();
  const config = readCollectorConfig(variables('collector'));
  const collecting = runCollector(config, logger('collector'), stopping.signal);
  const stop = () => (stopping.abort(), Promise.all([collecting, agent.stop()]));
  return { agent, logs, stop };
}

beforeAll(async () => {
  server = await startRedis({ password: 'for-the-admin', certificates });
  admin = new Redis(server.url, { tls: { ca: readFileSync(certificates.caFile) } });
  for (const [user, rules] of Object.entries(RULES)) {
    await admin.acl('SETUSER', user, 'on', `>${PASSWORD}`, ...rules.split(' '));
  }
});

afterAll(async () => {
  admin?.disconnect();
  await server?.stop();
});

test('the agent and a collector do all their work over TLS, with the least rights', async () => {
  let seq = 0;
  const send = (type, fields) => {
    const event = { v: 1, type, controller: '0', epoch: 1, seq: ++seq, ...fields };
    return admin.xadd('whiskrank:events', '*', 'json', JSON.stringify(event));
  };
  const answers = [];
  const listener = admin.duplicate().on('message', (_, text) => answers.push(JSON.parse(text)));
  await listener.subscribe('whiskrank:answers:0');
  await send('snapshot', { invokers: someInvokers(1), inFlight: [] });
  const { agent, stop } = await startBoth();
  try {
    await eventually(() => expect(agent.ready).toBe(true));
    await send('arrived', { callId: 'call', action: anAction(), answerWithinMs: 30_000 });
    await eventually(() => expect(answers.at(-1)).toMatchObject({ callId: 'call', ranked: [0] }));
    const experiment = { sinceMs: Date.now() - 30_000, windowMs: 60_000, window: 0 };
    const call = { callId: 'call', invoker: 0 };
    await send('placed', { ...call, action: anAction(), fallback: null, waitedMs: 1, experiment });
    await send('completed', { ...call, outcome: 'ok' });
    await eventually(async () => {
      const [report] = await admin.hvals('whiskrank:agents');
      expect(JSON.parse(report).collectorVersions).toEqual([VERSION]);
    });
    await admin.hset('whiskrank:swap', 'id', 'malformed', 'order', '{}');
    await eventually(async () =>
      expect(await admin.hget('whiskrank:swap', 'order')).toContain('hiku'),
    );
  } finally {
    listener.disconnect();
    await stop();
  }
  expect(await admin.hget('whiskrank:experiment', '0:calls')).toBe('1');
  expect(await admin.exists('whiskrank:checkpoint')).toBe(1);
  expect(await admin.exists('whiskrank:lease', 'whiskrank:agents')).toBe(0);
  // ioredis tells Redis its own name, and does not mind a refusal.
  const refusals = (await admin.acl('LOG')).map((entry) => JSON.stringify(entry));
  expect(refusals.filter((refusal) => !/"client(\|setinfo)?"/.test(refusal))).toEqual([]);
});

test.each([['doctor'], ['rollout'], ['experiment']])(
  '`%s` needs only two more rights',
  async (name) => {
    await admin.acl(
      'SETUSER',
      'operator',
      'on',
      '>pw',
      ...RULES.agent.split(' '),
      '+exists',
      '+xrevrange',
    );
    const { stdout, stderr } = await whiskrank([name], {
      WHISKRANK_REDIS_URL: `rediss://operator:pw@${LOOPBACK}:${server.port}`,
      WHISKRANK_REDIS_CA_FILE: certificates.caFile,
      WSK_CONFIG_FILE: '',
    });
    expect(stdout).not.toBe('');
    expect(stdout + stderr).not.toMatch(/NOPERM|cannot reach/);
  },
);

test.each([
  ['password', { password: 's3cret-but-wrong' }, /WRONGPASS/],
  ['authority', { caFile: certificates.otherCaFile }, /certificate/],
])('both log a wrong %s as the reason, without the password', async (_, wrong, reason) => {
  const { agent, logs, stop } = await startBoth(wrong);
  try {
    await eventually(() => Object.values(logs).map((log) => expect(log.join()).toMatch(reason)));
    expect(agent.ready).toBe(false);
  } finally {
    await stop();
  }
  expect(JSON.stringify(logs)).not.toContain('s3cret');
});
