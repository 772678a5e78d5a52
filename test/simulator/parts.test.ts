import { LeastConnections } from '../../core/policies/least-connections';
import { Reads } from '../../core/view/reads';
import { Random } from '../../lib/random';
import { ReactivePool } from '../../simulator/dispatch/push/reactive-pool';
import { Episode } from '../../simulator/episode';
import { Simulation } from '../../simulator/simulation';
import { SteppedEpisode } from '../../simulator/stepped-episode';
import { CallSource } from '../../simulator/traffic/call-source';
import { IndependentCalls } from '../../simulator/traffic/independent-calls';
import { scenarioSchema } from '../../workloads/scenario';

function aCluster(invokers) {
  const times = { runMs: 1000, createMs: 600, initMs: 400, threads: 1, variation: 0 };
  return scenarioSchema.parse({
    ...{ version: 1, name: 'parts', invokers: [{ cores: 4, ...invokers }] },
    functions: ['a', 'b', 'c'].map((name) => ({ name, memoryMb: 256, ...times })),
    traffic: { windowMinutes: 1, msPerMinute: 1, calls: { min: 1, max: 1 } },
    platform: { dispatchMs: 0, pluginMs: 0, ackMs: 0 },
  });
}

/** One call every `gapMs`, to each of these functions in turn. */
function optionsOf(cluster, functionIndexes, gapMs) {
  const arrivals = functionIndexes.map((functionIndex, at) => ({
    atMs: at * gapMs,
    functionIndex,
  }));
  return { cluster, workload: { functions: cluster.functions, arrivals }, random: new Random(1) };
}

test('the cluster runs under a dispatcher that has no view and no topics', async () => {
  const { cluster, workload, random } = optionsOf(
    aCluster({ count: 2, memoryMb: 256 }),
    [0, 0, 0],
    100,
  );
  const results = [];
  await new Simulation({
    ...{ cluster, random, functions: cluster.functions },
    trafficFor: ({ queue }) =>
      new IndependentCalls(
        new CallSource(workload, { packageName: 'app', invokers: cluster.invokers, random }),
        queue,
      ),
    dispatcherFor(simulated) {
      const waiting = [];
      const pull = () => {
        while (waiting[0] && pools.some((pool) => pool.tryStart(waiting[0]))) waiting.shift();
      };
      const pools = simulated.invokers.map((invoker) => new ReactivePool(invoker, simulated, pull));
      const ignore = () => undefined;
      const submit = (call) => (waiting.push(call), pull());
      return { submit, start: ignore, acknowledge: ignore, onStatusChange: ignore };
    },
  }).run((result) => results.push(result));
  // The third call waits in no invoker's buffer, and takes the first container that frees.
  expect(results.map(({ invoker, cold, fctMs }) => [invoker, cold, Math.round(fctMs)])).toEqual([
    [0, true, 2000],
    [1, true, 2000],
    [0, false, 2800],
  ]);
});

test('arrivals are read as they are needed, and results are handed over as they come', async () => {
  const cluster = aCluster({ count: 2, memoryMb: 1024 });
  let made = 0;
  function* arrivals() {
    for (; made < 500; made++) yield { atMs: 3000 * made, functionIndex: 0 };
  }
  const leads = [];
  const workload = { functions: cluster.functions, arrivals: arrivals() };
  const episode = new Episode({
    cluster,
    workload,
    policy: new LeastConnections(),
    random: new Random(1),
  });
  await episode.stream(({ callId }) => leads.push(made - Number(callId)));
  expect(leads).toEqual(Array(500).fill(1));
});

describe('a stepped episode', () => {
  const options = () =>
    optionsOf(aCluster({ count: 3, memoryMb: 512 }), [0, 1, 2, 0, 0, 1, 2, 2], 700);
  const play = (policy, sink) => new Episode({ ...options(), policy }).stream(sink);

  test('stops at each decision, and ends as the same policy would', async () => {
    const policy = new LeastConnections();
    const episode = new SteppedEpisode({ reads: Reads.Slots });
    const [stopsMs, results] = [[], []];
    let step = await episode.begin(play);
    for (; step.request; step = await episode.step(policy.score(step.request))) {
      stopsMs.push(step.request.nowMs);
      results.push(...step.results);
    }
    expect(stopsMs).toEqual([0, 700, 1400, 2100, 2800, 3500, 4200, 4900]);
    expect(results.length).toBeGreaterThan(0);
    expect([...results, ...step.results]).toEqual(
      await new Episode({ ...options(), policy }).run(),
    );
    expect(() => episode.step({ scores: [] })).toThrow(/no open decision/);
  });

  test('fails at scores that cannot be used', async () => {
    const episode = new SteppedEpisode({ reads: Reads.Slots });
    await episode.begin(play);
    await expect(episode.step({ scores: [NaN, 0, 0] })).rejects.toThrow(/finite score/);
  });
});
