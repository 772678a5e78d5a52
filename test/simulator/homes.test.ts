import { actionHash } from '../../core/openwhisk/stock-hash';
import { ruleNamed } from '../../core/registry/policies';
import { environmentOf } from '../../simulator/simulated-environment';
import { scenarioSchema } from '../../workloads/scenario';

const EPISODES = 400;

/** For each episode, the invoker that stock gives each function's only call. */
async function homesOf(names, packageName?) {
  const times = { runMs: 20, createMs: 700, initMs: 300, threads: 1 };
  const scenario = scenarioSchema.parse({
    version: 1,
    name: 'homes',
    invokers: [{ count: 2, cores: 2, memoryMb: 256 }],
    functions: names.map((name) => ({ name, memoryMb: 256, ...times })),
    traffic: { windowMinutes: 1, msPerMinute: 1, calls: { min: 1, max: 2 } },
  });
  const arrivals = names.map((_, functionIndex) => ({ atMs: 5000 * functionIndex, functionIndex }));
  const workload = { functions: scenario.functions, arrivals };
  const environment = environmentOf(() => ({ scenario, workload, packageName }), 1);
  const homes = [];
  for (let episode = 0; episode < EPISODES; episode++) {
    const key = { workload: episode, attempt: 0 };
    const calls = await environment.runEpisode(ruleNamed('hashing'), key);
    homes.push(calls.map(({ invoker }) => invoker));
  }
  return homes;
}

test.each(['B', 'C'])('A and %s share one of two homes in half of the episodes', async (other) => {
  const shared = (await homesOf(['A', other])).filter(([a, b]) => a === b).length;
  // Three standard deviations of a fair coin.
  expect(Math.abs(shared / EPISODES - 0.5)).toBeLessThan(0.075);
});

test('real names keep their true homes', async () => {
  const truth = ['A', 'B'].map((name) => actionHash('guest', `guest/bench/${name}`) % 2);
  expect(await homesOf(['A', 'B'], 'bench')).toEqual(Array(EPISODES).fill(truth));
});
