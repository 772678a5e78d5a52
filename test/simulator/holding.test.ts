import { Reads } from '../../core/view/reads';
import { simulatedEnvironment } from '../../simulator/simulated-environment';
import { scenarioSchema } from '../../workloads/scenario';
import { aFunction, every, play } from '../support/played-calls';

const SPEC = { name: 'f', memoryMb: 256, runMs: 1000, createMs: 500, initMs: 1500, threads: 1 };

function run(platform, timesMs, policy) {
  const scenario = scenarioSchema.parse({
    version: 1,
    name: 'test',
    invokers: [{ count: 1, cores: 4, memoryMb: 2048 }],
    functions: [{ ...SPEC, variation: 0 }],
    traffic: { windowMinutes: 60, msPerMinute: 1000, calls: { min: 1, max: 20 } },
    platform: { dispatchMs: 0, pluginMs: 0, ...platform },
  });
  const arrivals = timesMs.map((atMs) => ({ atMs, functionIndex: 0 }));
  const source = { draw: () => ({ functions: scenario.functions, arrivals }) };
  const definition = { name: 'test', create: () => ({ reads: Reads.Work, ...policy }) };
  return simulatedEnvironment(scenario, source, 1).runEpisode(definition, {
    workload: 0,
    attempt: 0,
  });
}

const ALWAYS_HOLD = { holds: true, score: () => ({ scores: [0], hold: true }) };

test('completion time includes the hold, which ends within the limit', async () => {
  const [call] = await run({ maxHoldMs: 2000 }, [0], ALWAYS_HOLD);
  expect(call).toMatchObject({ heldMs: 1900, fctMs: expect.closeTo(4900) });
});

test('no more calls are held than the plugin allows', async () => {
  const calls = await run({ maxHeld: 2 }, [0, 1, 2, 3], ALWAYS_HOLD);
  expect(calls.filter(({ heldMs }) => heldMs > 0).map(({ callId }) => callId)).toEqual(['0', '1']);
});

test('a namespace that floods the plugin leaves room for another', async () => {
  const functions = ['noisy', 'quiet'].map((caller) => aFunction(caller, { caller }));
  const arrivals = [...every(1, 20), [20, 1], 10_000];
  const policy = { name: 'test', create: () => ({ reads: Reads.Work, ...ALWAYS_HOLD }) };
  const { results } = await play(policy, functions, arrivals, { platform: { maxHeld: 9 } });
  const held = results.filter(({ heldMs }) => heldMs > 0).map(({ callId }) => Number(callId));
  expect(held).toEqual([0, 1, 2, 3, 4, 5, 20, 21]);
});

test("a function's learned times leave out the hold", async () => {
  let demand;
  const score = (request) => ((demand = request.demand), ALWAYS_HOLD.score());
  await run({ startingProfiles: false }, [0], { holds: true, score });
  expect([demand.startMs.value, demand.runMs.value].map(Math.round)).toEqual([2000, 1000]);
});

test.each([
  [true, 30],
  [false, 0],
])('with startingProfiles %s, %i runs are known but nothing is warm', async (on, runs) => {
  const seen = [];
  const score = ({ demand, candidates, action, nowMs }) => {
    seen.push([demand.runMs.count, candidates[0].warmSlots(action), nowMs]);
    return { scores: [0] };
  };
  const [call] = await run({ startingProfiles: on }, [0], { score });
  expect([seen, call.cold]).toEqual([[[runs, 0, 0]], true]);
});

test('earliest-finish-hold waits for a container that frees sooner than a start, and no longer', async () => {
  const causeAfter = async (runMs) => {
    const options = { invokers: [{ count: 2 }], platform: { startingProfiles: true } };
    const { causes } = await play(
      'earliest-finish-hold:patience=1',
      [aFunction('f', { runMs })],
      [0, 20_000, 20_010],
      options,
    );
    return causes.at(-1);
  };
  expect([await causeAfter(300), await causeAfter(3000)]).toEqual(['warm', 'busy']);
});
