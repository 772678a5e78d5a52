import { chmodSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CLI_ARGUMENTS } from '../support/cli';
import { eventually } from '../../benchmarks/support/eventually';
import {
  invokersThatRan,
  placements,
  redisTrafficDuring,
} from '../../benchmarks/support/testbed/observers';
import { Operator } from './operator';
import { MINUTE_MS, run, say } from '../../benchmarks/support/processes';
import { checkRequirements } from './requirements';
import { Testbed } from '../../benchmarks/support/testbed/testbed';
import { Wsk } from '../../benchmarks/support/testbed/wsk';

// One cluster serves every test. They run in order, and the last ones stop parts of it.
jest.setTimeout(20 * MINUTE_MS);

const GPU_INVOKERS = [0, 1];
const NAP = `async function main({ ms = 0 }) {
  await new Promise((resolve) => setTimeout(resolve, ms));
  return {};
}`;

let folder: string, testbed: Testbed, wsk: Wsk, operator: Operator, variables;

beforeAll(async () => {
  await checkRequirements();
  folder = mkdtempSync(join(tmpdir(), 'whiskrank-rules-'));
  chmodSync(folder, 0o755);
  testbed = await Testbed.create({
    COMPOSE_PROJECT_NAME: 'whiskrank-rules',
    WHISKRANK_INVOKER_TAGS: 'gpu;gpu,ssd;;',
    WHISKRANK_HARDWARE: 'gpu;gpu;cpu;cpu',
    WHISKRANK_ZONE: 'core;core;core;edge',
    WHISKRANK_IDLE_WATTS: '10',
    WHISKRANK_BUSY_WATTS: '210;210;60;60',
    WHISKRANK_MODEL_DIR: folder,
    WHISKRANK_MAX_HOLD_MS: '20000',
    // So that a fallback means a lost decision, and not a host that is short of CPU.
    WHISKRANK_TIMEOUT_MS: '1000',
  });
  await testbed.start();
  operator = await Operator.connect(testbed);
  variables = await testbed.replayVariables();
  wsk = new Wsk(folder);
  const { WHISKRANK_OPENWHISK_URL: url, WHISKRANK_OPENWHISK_AUTH: auth } = variables;
  await wsk.run('property', 'set', '--apihost', url, '--auth', auth);
  await wsk.create('ruled', NAP, '--memory', '512', '-a', 'invoker-resources', '["gpu"]');
});

afterAll(async () => {
  await testbed?.destroy();
  if (folder) rmSync(folder, { recursive: true, force: true });
});

function whiskrank(...args: string[]): Promise<string> {
  const redis = { WHISKRANK_REDIS_URL: `redis://${testbed.address('REDIS')}` };
  const environment = { ...testbed.environment, ...variables, ...redis };
  return run(process.execPath, [...CLI_ARGUMENTS, ...args], {
    environment,
    timeoutMs: 15 * MINUTE_MS,
  });
}

async function whereItRuns(name: string): Promise<number> {
  return (await invokersThatRan(testbed, [(await wsk.invoke(name)).activationId]))[0];
}

/** Three times what the tagged invokers hold, while the others are idle. */
async function expectRuleToHold(): Promise<string[]> {
  const callIds = await Promise.all(
    Array.from({ length: 12 }, () => wsk.fire('ruled', { ms: 700 })),
  );
  expect([...new Set(await invokersThatRan(testbed, callIds))].sort()).toEqual(GPU_INVOKERS);
  return callIds;
}

async function agentMetrics(): Promise<string> {
  return (await fetch(`http://${testbed.address('AGENT')}/metrics`)).text();
}

test.each(['whiskrank', 'random', 'herofake:concurrency=1', 'whiskrank-deadline'])(
  'a required tag holds under %s',
  async (policy) => {
    await operator.whiskrank(`swap ${policy}`);
    expect(await operator.fallbacksOf(await expectRuleToHold())).toContain(null);
  },
);

test('a call that no invoker satisfies is refused with the reason', async () => {
  await wsk.create('impossible', NAP, '-a', 'invoker-resources', '["gpu","tpu"]');
  await expect(wsk.invoke('impossible')).rejects.toThrow(
    /No healthy invoker has every tag.*gpu, tpu/,
  );
});

test.each([
  [['whiskrank-prefer', 'ssd'], 1],
  [['whiskrank-data-zone', 'edge'], 3],
  [['invoker-resources', '["ssd","tpu"]', '-a', 'invoker-resources-strict-policy', 'false'], 1],
])('-a %j leads to invoker %i', async (annotation, invoker) => {
  const name = `with-${annotation[0]}`;
  await wsk.create(name, NAP, '-a', ...annotation);
  expect(await whereItRuns(name)).toBe(invoker);
});

test('a bad annotation is reported, and the call runs', async () => {
  await wsk.create('typo', NAP, '-a', 'whiskrank-deadline-ms', 'soon');
  expect((await wsk.invoke('typo')).response.success).toBe(true);
  expect(await agentMetrics()).toContain('{annotation="whiskrank-deadline-ms"} 1');
  expect(await testbed.compose(['logs', 'agent'])).toMatch(/guest\/typo.*bad annotation/);
});

test("a call's own deadline replaces its action's, and no other parameter reaches Redis", async () => {
  await wsk.create('timed', NAP, '-a', 'whiskrank-deadline-ms', '50000');
  const traffic = await redisTrafficDuring(testbed, async () => {
    await wsk.invoke('timed', { secret: 'for-the-action-alone' });
    await wsk.invoke('timed', { ms: 200, 'whiskrank-deadline-ms': 123 });
    await wsk.invoke('timed', { 'whiskrank-deadline-ms': 'for-the-action-alone', ms: 1 });
  });
  expect(traffic).toContain('"deadlineMs":123');
  expect(traffic).not.toContain('for-the-action-alone');
  await eventually(async () => {
    const metrics = await agentMetrics();
    expect(metrics).toContain('whiskrank_deadlines_met_total{action="guest/timed"} 2');
    expect(metrics).toContain('whiskrank_deadlines_missed_total{action="guest/timed"} 1');
  });
});

test('profile measures each class that an action may use, and the agent starts from it', async () => {
  await operator.whiskrank('swap herofake');
  await wsk.create('free', NAP, '-p', 'ms', '300');
  const out = join(folder, 'profiles.json');
  await whiskrank('profile', 'free', '--cold', '1', '--warm', '2', '--out', out);
  say(await whiskrank('profile', 'ruled', '--cold', '1', '--warm', '2', '--out', out));
  const [free, ruled] = JSON.parse(readFileSync(out, 'utf8')).functions;
  expect([free.action, ...Object.keys(free.hardware)]).toEqual(['guest/free', 'cpu', 'gpu']);
  expect(Object.keys(ruled.hardware)).toEqual(['gpu']);
  for (const [name, watts] of Object.entries({ cpu: 50, gpu: 200 })) {
    const { runMs, startMs, energyJoules } = free.hardware[name];
    expect(runMs).toBeGreaterThanOrEqual(300);
    expect(startMs).toBeGreaterThan(0);
    expect(energyJoules).toBeCloseTo((watts * runMs) / 1000, 0);
  }
  expect(await wsk.run('action', 'list', '--limit', '200')).not.toContain('_profile');

  chmodSync(out, 0o644);
  await testbed.up({
    WHISKRANK_PROFILES: 'profiles.json',
    WHISKRANK_POLICY: 'herofake:scale-time=0',
  });
  await eventually(async () =>
    expect(await operator.fallbacksOf([await operator.invoke()])).toEqual([null]),
  );
  expect(GPU_INVOKERS).not.toContain(await whereItRuns('free'));
});

test('under overload, urgent calls miss less often than under hiku', async () => {
  const policies = ['--policy', 'hiku,herofake:concurrency=1', '--episodes', '1'];
  const scenario = ['--scenario', 'testbed/cases/deadlines.yaml', '--out', join(folder, 'runs')];
  const { policies: rows } = JSON.parse(
    await whiskrank('compare', '--compose', ...scenario, ...policies, '--json'),
  );
  const [hiku, herofake] = rows.map(({ deadlines }) =>
    deadlines.find((row) => row.function === 'urgent'),
  );
  say(JSON.stringify({ hiku, herofake }));
  expect(herofake.missed).toBeLessThan(hiku.missed);
});

test('a required tag holds with WhiskRank switched off', async () => {
  await operator.whiskrank('rollout off');
  expect(await operator.fallbacksOf(await expectRuleToHold())).toEqual(['off']);
  await operator.whiskrank('rollout on');
});

test('a required tag holds when the agent is killed with calls held, and after', async () => {
  await operator.whiskrank('swap herofake');
  const held = await Promise.all(
    Array.from({ length: 10 }, () => wsk.fire('ruled', { ms: 3000 })).concat(killOnceHeld()),
  );
  const callIds = held.filter(Boolean);
  expect(GPU_INVOKERS).toEqual(
    expect.arrayContaining([...new Set(await invokersThatRan(testbed, callIds))]),
  );
  const placed = await placements(testbed);
  expect(callIds.map((id) => placed.get(id).fallback)).toContain('agent-silent');
  expect(await operator.fallbacksOf(await expectRuleToHold())).not.toContain(null);

  async function killOnceHeld() {
    await eventually(async () =>
      expect((await testbed.agentStatus()).heldCalls).toBeGreaterThan(3),
    );
    await testbed.compose(['kill', 'agent']);
  }
});

test('a required tag holds with Redis killed', async () => {
  await testbed.compose(['kill', 'redis']);
  await expectRuleToHold();
  await expect(wsk.invoke('impossible')).rejects.toThrow(/No healthy invoker has every tag/);
});
