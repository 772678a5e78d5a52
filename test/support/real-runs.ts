import { resolveScheduler } from '../../adapters/policies/resolve-policy';
import { Random } from '../../lib/random';
import { realRunsSchema } from '../../evaluation/real-comparison';
import { environmentOf } from '../../simulator/simulated-environment';
import { scenarioSchema } from '../../workloads/scenario';

export const SMALL_TESTBED = scenarioSchema.parse({
  version: 1,
  name: 'small',
  invokers: [{ count: 2, cores: 1, memoryMb: 512 }],
  functions: [200, 400, 600].map((runMs) => {
    return { name: `f${runMs}`, memoryMb: 256, runMs, createMs: 300, initMs: 100, threads: 1 };
  }),
  traffic: { windowMinutes: 30, msPerMinute: 1000, calls: { min: 20, max: 40 } },
  platform: { startingProfiles: false },
});

/** What `compare` would record of SMALL_TESTBED, if the cluster behaved as `truth` says. */
export async function runsOn(truth, names: string[], episodes: number) {
  const policies = await Promise.all(names.map(resolveScheduler));
  const runs = [];
  for (let episode = 0; episode < episodes; episode++) {
    const random = new Random('arrivals', episode);
    const arrivals = Array.from({ length: 30 }, (_, call) => {
      return {
        atMs: 1000 * (call + random.uniform()),
        functionIndex: random.index(3),
        runFactor: 1,
      };
    });
    const workload = { functions: truth.functions, arrivals };
    const environment = environmentOf(() => ({ scenario: truth, workload }), 7);
    for (const policy of policies) {
      const results = await environment.runEpisode(policy, { workload: episode, attempt: 0 });
      const calls = results.map((call) => ({
        ...{ ...call, runFactor: 1, fallback: null, guessedCold: call.cold },
        waitMs: truth.platform.dispatchMs + (call.cold ? 500 : 0),
      }));
      calls.sort((a, b) => a.arrivedMs - b.arrivedMs);
      runs.push({ policy: policy.name, episode, failedAttempts: 0, calls });
    }
  }
  const origin = { arrivals: 'made up', synthetic: true, seed: 1, testbed: '<b>two</b>' };
  const scenario = SMALL_TESTBED;
  return realRunsSchema.parse({ version: 1, scenario, ...origin, policies, warnings: [], runs });
}
