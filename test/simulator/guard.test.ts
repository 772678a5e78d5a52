import { modelOf } from '../../adapters/onnx/model-file';
import { networkDefinition } from '../../core/registry/networks';
import { ruleNamed } from '../../core/registry/policies';
import { DEFAULT_GUARD_RATIO, Guard } from '../../core/scheduling/guard';
import { Reads } from '../../core/view/reads';
import { openSimulation } from '../../evaluation/open-simulation';
import { Random } from '../../lib/random';
import { Episode } from '../../simulator/episode';
import { scenarioSchema } from '../../workloads/scenario';
import { herdingModel } from '../support/bad-models';
import { aFunction, every } from '../support/played-calls';

async function placementsOf(invokers, timesMs, policy, guard) {
  const cluster = scenarioSchema.parse({
    ...{ version: 1, name: 'test', functions: [aFunction('f', { memoryMb: 512 })] },
    invokers: invokers.map((group) => ({ count: 1, cores: 8, memoryMb: 1024, ...group })),
    traffic: { windowMinutes: 1, msPerMinute: 1, calls: { min: 1, max: 1 } },
  });
  const arrivals = timesMs.map((atMs) => ({ atMs, functionIndex: 0 }));
  const placed = [];
  await new Episode({
    ...{ cluster, policy, guard, random: new Random(1) },
    workload: { functions: cluster.functions, arrivals },
    onEvent: (event) => event.type === 'placed' && placed.push(event),
  }).run();
  return placed;
}

describe('during a ban', () => {
  const anyPolicy = { reads: Reads.Slots, score: ({ pool }) => ({ scores: pool.map(() => 0) }) };
  const banned = () => Object.assign(new Guard(DEFAULT_GUARD_RATIO), { isBannedFor: () => true });

  test('calls go where stock sends them, and the agent hears why', async () => {
    const [invokers, timesMs] = [[{ count: 5 }], every(10, 10)];
    const stock = await placementsOf(invokers, timesMs, ruleNamed('hashing').create(new Random(1)));
    const placed = await placementsOf(invokers, timesMs, anyPolicy, banned());
    expect(placed.map(({ invoker }) => invoker)).toEqual(stock.map(({ invoker }) => invoker));
    expect(new Set(placed.map(({ fallback }) => fallback))).toEqual(new Set(['guard']));
  });

  test('a full cluster spreads them over the invokers that are large enough', async () => {
    const invokers = [{ memoryMb: 256 }, { count: 2 }];
    const placed = await placementsOf(invokers, every(1, 40), anyPolicy, banned());
    expect(new Set(placed.slice(4).map(({ invoker }) => invoker))).toEqual(new Set([1, 2]));
  });
});

test('a model file is guarded, and the same network in training is not', async () => {
  const { environment } = await openSimulation({ scenario: 'paper', seed: 1 });
  const play = async (definition) => {
    let totalMs = 0;
    const key = { workload: 0, attempt: 0 };
    const usage = await environment.streamEpisode(definition, key, (call) => {
      totalMs += call.fctMs;
    });
    return { totalMs, trips: usage.guardTrips };
  };
  const herding = networkDefinition('herding', await modelOf(herdingModel()), false);
  const [guarded, bare] = [await play(herding), await play({ ...herding, model: undefined })];
  expect([guarded.trips > 0, bare.trips]).toEqual([true, undefined]);
  expect(guarded.totalMs).toBeLessThan(bare.totalMs);
});
