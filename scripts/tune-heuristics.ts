import { ChRlu } from '../core/policies/ch-rlu';
import { EarliestFinish } from '../core/policies/earliest-finish';
import { Hermod } from '../core/policies/hermod';
import { HikuHold } from '../core/policies/hiku-hold';
import type { PolicyDefinition } from '../core/policies/policy';
import { mean, sum } from '../lib/statistics';
import { simulatedEnvironment } from '../simulator/simulated-environment';
import { loadScenario } from '../workloads/load-scenario';
import { openWorkloadSource } from '../workloads/workload-source';

/** Prints each setting's mean completion time in seconds, the best of each policy first. */
const SCENARIOS = ['paper', 'single-threaded', 'mixed-hardware', 'noisy-neighbours', 'storm'];
const EPISODES = 25;
const SEED = -1_000_000;

function grid<Settings>(
  settings: Settings[],
  create: (settings: Settings) => PolicyDefinition['create'],
): PolicyDefinition[] {
  return settings.map((one) => ({ name: JSON.stringify(one), create: create(one) }));
}

const GRIDS = {
  hermod: grid(
    [0.06, 0.125, 0.25, 0.5, 1].map((callsPerCore) => ({ callsPerCore })),
    (settings) => () => new Hermod(settings),
  ),
  'hiku-hold': grid(
    [0.5, 0.75, 1, 1.5, 2, 4].map((patience) => ({ patience })),
    (settings) => (random) => new HikuHold(settings, random),
  ),
  'ch-rlu': grid(
    [0.01, 0.1, 1].flatMap((bound) =>
      [1, 3].flatMap((chainLength) =>
        [bound, 6, 50].map((maxBound) => ({ bound, maxBound, chainLength })),
      ),
    ),
    (settings) => (random) => new ChRlu(settings, random),
  ),
  'earliest-finish': grid(
    [1, 2, 4, 8, 16].flatMap((causedWeight) =>
      [1, 4, 16, 64, 256].map((coldPenalty) => ({ causedWeight, coldPenalty })),
    ),
    (settings) => () => new EarliestFinish(settings),
  ),
};

async function main(trainingTrace: string | undefined): Promise<void> {
  const environments = [];
  for (const name of SCENARIOS) {
    const scenario = await loadScenario(name);
    const source = await openWorkloadSource(scenario, trainingTrace);
    environments.push(simulatedEnvironment(scenario, source, SEED));
  }
  for (const [name, policies] of Object.entries(GRIDS)) {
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
