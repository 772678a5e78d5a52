/**
 * Prints the tables in docs/results.md and docs/service.md:
 * npx tsx scripts/compare-synthetic.ts TRAINING_TRACE
 */
import { InputError, messageOf } from '../lib/input-error';
import { percentile, sum } from '../lib/statistics';
import { loadScenario } from '../workloads/load-scenario';
import { MAX_FUNCTIONS, type Scenario } from '../workloads/scenario';
import { readServiceTrace } from '../workloads/service/read-service-trace';
import { dayMeasures } from '../workloads/synthetic/day-measures';
import { DAY_MINUTES } from '../workloads/synthetic/figures';
import { syntheticTrace } from '../workloads/synthetic/generate-days';
import { dispersion } from '../workloads/synthetic/fit';
import type { Workload } from '../workloads/workload';
import { openWorkloadSource } from '../workloads/workload-source';

const EPISODES = 2000;
const SHARES = [0.1, 0.5, 0.9];

function measuresOf({ traffic }: Scenario): Record<string, (workload: Workload) => number> {
  const burstiness = (minutes: number) => (workload: Workload) => {
    const counts = new Uint32Array(Math.ceil(traffic.windowMinutes / minutes));
    for (const { atMs } of workload.arrivals) {
      counts[Math.floor(atMs / traffic.msPerMinute / minutes)]!++;
    }
    return dispersion(counts);
  };
  return {
    calls: ({ arrivals }) => arrivals.length,
    'CPU seconds': ({ arrivals, functions }) =>
      sum(arrivals.map(({ functionIndex: i }) => functions[i]!.runMs * functions[i]!.threads)) /
      1000,
    'burstiness over 1 s': burstiness(1),
    'burstiness over 5 s': burstiness(5),
    'share of the busiest function': ({ arrivals, functions }) => {
      const counts = new Uint32Array(functions.length);
      for (const { functionIndex } of arrivals) counts[functionIndex]!++;
      return Math.max(...counts) / arrivals.length;
    },
  };
}

async function main(tracePath: string | undefined): Promise<void> {
  if (!tracePath) throw new InputError('usage: compare-synthetic.ts TRAINING_TRACE');
  const scenario = await loadScenario('paper');
  const sources = [
    await openWorkloadSource(scenario, tracePath),
    await openWorkloadSource(scenario),
  ];
  const sets = sources.map((source) =>
    Array.from({ length: EPISODES }, (_, episode) => source.draw(1, episode)),
  );
  console.log('| measure | training traces | synthetic |\n| --- | --- | --- |');
  for (const [name, measure] of Object.entries(measuresOf(scenario))) {
    const cells = sets.map((workloads) => {
      const values = workloads.map(measure);
      return SHARES.map((share) => Number(percentile(values, share).toPrecision(3))).join(' / ');
    });
    console.log(`| ${name} | ${cells.join(' | ')} |`);
  }
  await compareDays(tracePath);
}

async function compareDays(tracePath: string): Promise<void> {
  const settings = { functions: MAX_FUNCTIONS, seed: 1 };
  const traces = [
    await readServiceTrace(tracePath, settings, console.error),
    syntheticTrace(DAY_MINUTES, settings),
  ];
  const columns = traces.map(({ functions }) => dayMeasures(functions.map(({ series }) => series)));
  console.log('\n| for one function | training traces | synthetic |\n| --- | --- | --- |');
  for (const name of Object.keys(columns[0]!)) {
    const cells = columns.map((measures) => Number(measures[name]!.toPrecision(3)));
    console.log(`| ${name} | ${cells.join(' | ')} |`);
  }
}

main(process.argv[2]).catch((error: unknown) => {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
});
