import type { PolicyDefinition } from '../core/policies/policy';
import { ruleNamed } from '../core/registry/policies';
import { mean, sum } from '../lib/statistics';
import { simulatedEnvironment } from '../simulator/simulated-environment';
import { loadScenario } from '../workloads/load-scenario';
import { openWorkloadSource } from '../workloads/workload-source';

/** Prints each setting's mean completion time in seconds, the best of each policy first. */
const SCENARIOS = ['paper', 'single-threaded', 'mixed-hardware', 'noisy-neighbours', 'storm'];
const EPISODES = 25;
const SEED = -1_000_000;

function grid(rule: string, settings: readonly string[]): [string, PolicyDefinition[]] {
  return [rule, settings.map((one) => ruleNamed(`${rule}:${one}`)!)];
}

const GRIDS = [
  grid(
    'hermod',
    [0.06, 0.125, 0.25, 0.5, 1].map((calls) => `callsPerCore=${calls}`),
  ),
  grid(
    'hiku-hold',
    [0.5, 0.75, 1, 1.5, 2, 4].map((patience) => `patience=${patience}`),
  ),
  grid(
    'ch-rlu',
    [0.01, 0.1, 1].flatMap((bound) =>
      [1, 3].flatMap((length) =>
        [bound, 6, 50].map((most) => `bound=${bound}:maxBound=${most}:chainLength=${length}`),
      ),
    ),
  ),
  grid(
    'earliest-finish',
    [1, 2, 4, 8, 16].flatMap((weight) =>
      [1, 4, 16, 64, 256].map((penalty) => `causedWeight=${weight}:coldPenalty=${penalty}`),
    ),
  ),
];

async function main(trainingTrace: string | undefined): Promise<void> {
  const environments = [];
  for (const name of SCENARIOS) {
    const scenario = await loadScenario(name);
    const source = await openWorkloadSource(scenario, trainingTrace);
    environments.push(simulatedEnvironment(scenario, source, SEED));
  }
  for (const [name, policies] of GRIDS) {
    const seconds = policies.map((): number[] => []);
    for (const environment of environments) {
      const totals = policies.map(() => ({ calls: 0, fctMs: 0 }));
      for (let workload = 0; workload < EPISODES; workload++) {
        for (const [index, policy] of policies.entries()) {
          const calls = await environment.runEpisode(policy, { workload, attempt: 0 });
          totals[index]!.calls += calls.length;
          totals[index]!.fctMs += sum(calls.map(({ fctMs }) => fctMs));
        }
      }
      totals.forEach(({ calls, fctMs }, index) => seconds[index]!.push(fctMs / calls / 1000));
    }
    const rows = policies.map((policy, index) => {
      return { policy, seconds: seconds[index]!, logMean: mean(seconds[index]!.map(Math.log)) };
    });
    console.log(`${name}: ${SCENARIOS.join(', ')}`);
    for (const { policy, seconds } of rows.sort((a, b) => a.logMean - b.logMean)) {
      console.log(`  ${seconds.map((value) => value.toFixed(2)).join('  ')}  ${policy.name}`);
    }
  }
}

void main(process.argv[2]);
