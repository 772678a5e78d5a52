import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { VERSION } from '../../adapters/process/version';
import { MIN_PAIRS, type ExperimentResult } from '../../core/experiment/judge';
import { herdingModel, modelThatFailsItsTrial } from '../support/bad-models';
import { eventually } from '../../benchmarks/support/eventually';
import { placements, reports } from '../../benchmarks/support/testbed/observers';
import { Operator } from './operator';
import { MINUTE_MS, run, say } from '../../benchmarks/support/processes';
import { checkRequirements } from './requirements';
import { Testbed } from '../../benchmarks/support/testbed/testbed';

// One cluster serves every test. They run in order, and the last ones stop parts of it.
jest.setTimeout(20 * MINUTE_MS);

const PROJECT = 'whiskrank-rollout';
const WINDOW_SECONDS = 2;
const LIGHT_LOAD = { callers: 2, ms: 50 };
/** Four times an invoker's slots, so herding costs about four times a call on the idle one. */
const HEAVY_LOAD = { callers: 8, ms: 300 };
/** More than the guard judges at a time. */
const CALLS_FOR_THE_GUARD = 100;

let folder: string;
let testbed: Testbed;
let operator: Operator;

beforeAll(async () => {
  await checkRequirements();
  folder = mkdtempSync(join(tmpdir(), 'whiskrank-rollout-'));
  chmodSync(folder, 0o755);
  const shipped = readFileSync('models/whiskrank.onnx');
  const models = {
    'copy.onnx': shipped,
    'cut-short.onnx': shipped.subarray(0, shipped.length / 2),
    'overflowing.onnx': modelThatFailsItsTrial(),
    'herding.onnx': herdingModel(),
  };
  for (const [name, bytes] of Object.entries(models)) {
    writeFileSync(join(folder, name), bytes);
    chmodSync(join(folder, name), 0o644);
  }
  testbed = await Testbed.create({
    COMPOSE_PROJECT_NAME: PROJECT,
    WHISKRANK_INVOKERS: '2',
    WHISKRANK_INVOKER_MEMORY_MB: '256',
    WHISKRANK_MODEL_DIR: folder,
    // So that a fallback means a lost decision, and not a host that is short of CPU.
    WHISKRANK_TIMEOUT_MS: '1000',
  });
  await testbed.start();
  operator = await Operator.connect(testbed);
});

afterAll(async () => {
  await testbed?.destroy();
  if (folder) rmSync(folder, { recursive: true, force: true });
});

const fallbacksNow = async () => operator.fallbacksOf(await operator.invokeInTurn(5));

function untilMoreCalls(soFar: readonly string[], count: number): Promise<void> {
  const wanted = soFar.length + count;
  return eventually(() => expect(soFar.length).toBeGreaterThanOrEqual(wanted), 2 * MINUTE_MS);
}

/** Leaves out the calls that followed a standing answer. */
function decisionsOn(callIds: string[]) {
  return eventually(async () => {
    const { decisions } = await testbed.trajectories();
    const placed = await placements(testbed);
    const asked = callIds.filter((id) => !placed.get(id)?.standing);
    expect(asked.filter((id) => !decisions.has(id))).toEqual([]);
    return asked.map((id) => decisions.get(id)!);
  });
}

describe('a healthy testbed', () => {
  it('gives the doctor no problem, and nothing that it could not check', async () => {
    expect(await fallbacksNow()).toEqual([null]);
    const output = await eventually(() => operator.whiskrank('doctor --json'));
    expect(JSON.parse(output)).toMatchObject({ problems: 0, findings: [{ code: 'no-standby' }] });
  });

  it("has a plugin that reports its version, its build and the controller's settings", async () => {
    expect((await reports(testbed)).controllers).toMatchObject([
      {
        id: '0',
        isLive: true,
        version: VERSION,
        builtFor: 'akka-2.12',
        runningOn: 'akka-2.12',
        entitlementProvider: 'org.apache.openwhisk.core.entitlement.LocalEntitlementProvider',
        invocationsPerMinute: 60_000,
        concurrentInvocations: 5000,
        mode: 'on',
      },
    ]);
  });
});

describe('whiskrank rollout', () => {
  it('in shadow mode records decisions and lets OpenWhisk place', async () => {
    await operator.whiskrank('rollout shadow --all-namespaces');
    const callIds = await operator.invokeInTurn(5);
    expect(await operator.fallbacksOf(callIds)).toEqual(['shadow']);
    for (const decision of await decisionsOn(callIds)) {
      expect(decision).toMatchObject({ shadow: true, policy: 'whiskrank-hold' });
    }
  });

  it('gives the policy the calls of the listed namespaces alone', async () => {
    await operator.whiskrank('rollout on --namespaces staging');
    expect(await fallbacksNow()).toEqual(['not-enrolled']);
    await operator.whiskrank('rollout on --namespaces staging,guest');
    expect(await fallbacksNow()).toEqual([null]);
  });

  it('runs an experiment whose report has calls on both sides and an interval', async () => {
    const report = async (): Promise<ExperimentResult> =>
      JSON.parse(await operator.whiskrank('experiment --json'));
    await operator.whiskrank(
      `rollout experiment --all-namespaces --window-seconds ${WINDOW_SECONDS}`,
    );
    const callIds = await operator.underLoad(LIGHT_LOAD, async () => {
      // Asking starts a process, which would slow the calls of those windows.
      await sleep(2 * MIN_PAIRS * WINDOW_SECONDS * 1000);
      const hasPairs = async () => expect((await report()).pairs).toBeGreaterThanOrEqual(MIN_PAIRS);
      await eventually(hasPairs, 2 * MINUTE_MS);
    });
    await operator.whiskrank('rollout on');

    expect(new Set(await operator.fallbacksOf(callIds))).toEqual(new Set([null, 'experiment']));
    const { stock, model, fallbackShare, difference, interval } = await report();
    for (const side of [stock, model]) {
      expect(side.timedCalls).toBeGreaterThan(0);
      expect(side.meanFctMs).toBeGreaterThan(LIGHT_LOAD.ms);
      expect(side.failures).toBe(0);
    }
    expect(stock.calls + model.calls).toBeLessThan(callIds.length);
    expect(fallbackShare).toBe(0);
    expect(interval!.low).toBeLessThan(difference!);
    expect(interval!.high).toBeGreaterThan(difference!);
    say(await operator.whiskrank('experiment'));
  });
});

describe('whiskrank swap', () => {
  it('loses no decision under load', async () => {
    const callIds = await operator.underLoad(LIGHT_LOAD, async (soFar) => {
      for (const policy of ['hiku', 'copy.onnx', 'whiskrank-hold']) {
        await operator.whiskrank(`swap ${policy}`);
        await untilMoreCalls(soFar, 10);
      }
    });
    expect(await operator.fallbacksOf(callIds)).toEqual([null]);
    const decisions = (await decisionsOn(callIds)).sort((a, b) => a.atMs - b.atMs);
    const turns = decisions.map(({ policy }) => policy).filter((p, i, all) => p !== all[i - 1]);
    expect(turns).toEqual(['whiskrank-hold', 'hiku', 'copy.onnx', 'whiskrank-hold']);
  });

  it.each([
    ['cut-short.onnx', /error: .*cut-short\.onnx/],
    ['overflowing.onnx', /the agent refused overflowing\.onnx, and keeps whiskrank/],
  ])('refuses %s, and the model in service stays', async (file, message) => {
    await expect(operator.whiskrank(`swap ${file}`)).rejects.toThrow(message);
    const callIds = await operator.invokeInTurn(5);
    expect(await operator.fallbacksOf(callIds)).toEqual([null]);
    for (const { policy } of await decisionsOn(callIds)) expect(policy).toBe('whiskrank-hold');
  });
});

describe('the guard', () => {
  const expectNoFallbackUnderHeavyLoad = async () => {
    const callIds = await operator.underLoad(HEAVY_LOAD, (soFar) =>
      untilMoreCalls(soFar, CALLS_FOR_THE_GUARD),
    );
    expect(await operator.fallbacksOf(callIds)).toEqual([null]);
  };

  it('lets the shipped model work under a heavy load', expectNoFallbackUnderHeavyLoad);

  it('stops a model that herds under that load, and the calls still succeed', async () => {
    await operator.whiskrank('swap herding.onnx');
    const callIds = await operator.underLoad(HEAVY_LOAD, () =>
      eventually(async () => {
        expect((await reports(testbed)).agents).toMatchObject([{ guardTripped: true }]);
      }, 2 * MINUTE_MS),
    );
    expect(await fallbacksNow()).toEqual(['guard']);
    expect(await operator.whiskrank('doctor', 1)).toContain('[guard-tripped]');
    const placed = await placements(testbed);
    say(`Herded calls: ${callIds.filter((id) => placed.get(id)!.fallback === null).length}`);
  });

  it('is lifted by a swap back', async () => {
    await operator.whiskrank('swap whiskrank-hold');
    await expectNoFallbackUnderHeavyLoad();
  });
});

describe("the controller's /metrics", () => {
  it('count every placement under the names in docs/monitoring.md', async () => {
    const placed = [...(await placements(testbed)).values()];
    const count = (reason: string | null) => placed.filter((p) => p.fallback === reason).length;
    const standing = placed.filter((one) => one.standing).length;
    expect(standing).toBeGreaterThan(0);
    const answered = count(null) - standing + count('guard');
    const expected = Object.fromEntries([
      ['counter_loadbalancer_whiskrank_counter_total{kind="agent-decision"}', count(null)],
      ['counter_loadbalancer_whiskrank_counter_total{kind="standing-answer"}', standing],
      ['gauge_loadbalancer_whiskrankHeld_calls', 0],
      ['histogram_loadbalancer_whiskrankDecision_time_seconds_count', answered],
      ...['shadow', 'not-enrolled', 'experiment', 'guard'].map((reason) => [
        `counter_loadbalancer_whiskrankFallback_counter_total{reason="${reason}"}`,
        count(reason),
      ]),
    ]);
    await eventually(async () => expect(await operator.metrics()).toMatchObject(expected));

    const documented = readFileSync('docs/monitoring.md', 'utf8').matchAll(
      /^\| `(\w+_loadb\w+)`/gm,
    );
    const checked = Object.keys(expected).map((name) => name.replace(/({.*|_count)$/, ''));
    expect(new Set([...documented].map(([, name]) => name))).toEqual(new Set(checked));
  });
});

describe('with parts stopped', () => {
  const untilDoctorSays = (text: RegExp) =>
    eventually(async () => expect(await operator.whiskrank('doctor', 1)).toMatch(text));

  it('the doctor names the invoker whose collector has stopped', async () => {
    await run('docker', ['stop', `${PROJECT}-collector-2`]);
    await untilDoctorSays(/problem \[collector-stale\]: .* invoker 1\./);
  });

  it('the doctor names a stopped agent', async () => {
    await operator.stopAgent();
    await untilDoctorSays(/problem \[agent-down\]/);
  });

  it('the off switch works without the agent, and without a restart', async () => {
    const startedAt = () =>
      run('docker', ['inspect', '--format', '{{.State.StartedAt}}', `${PROJECT}-controller-1`]);
    const before = await startedAt();
    expect(await operator.fallbacksOf([await operator.invoke()])).toEqual(['timeout']);
    await operator.whiskrank('rollout off');
    expect(await fallbacksNow()).toEqual(['off']);
    expect(await startedAt()).toBe(before);
    expect(await testbed.compose(['ps', '--quiet', 'agent'])).toBe('');
  });
});
