import type { Hunt } from '../../evaluation/hunt';
import { TOLERANCE, type HuntedScenario, type Losses } from '../../evaluation/losses';
import { duration, signedPercent } from '../../evaluation/tables';
import { terminalTable, wrapped } from './terminal-table';

const MAX_LISTED = 10;

export function printHunt({ arrivals, seed, policies, scenarios }: Hunt): void {
  const count = `${scenarios.length} simulated scenario${scenarios.length === 1 ? '' : 's'}`;
  console.log(wrapped(`Mean completion time in ${count}, seed ${seed}. Arrivals: ${arrivals}.`));
  const head = ['policy', 'against', 'on average', 'at worst', 'trails by over', 'in how many'];
  console.log(terminalTable({ head, rows: policies.flatMap(rowsOf) }));
  policies.forEach(({ policy, againstStock, againstBestRival, guardTrips }, index) => {
    if (guardTrips > 0) console.log(wrapped(`Trips of the guard under ${policy}: ${guardTrips}`));
    const trailed = againstBestRival.trailsIn.concat(againstStock.trailsIn);
    const numbers = [...new Set(trailed)].slice(0, MAX_LISTED);
    if (numbers.length > 0)
      console.log(
        wrapped(`Where ${policy} trails most (--first N --scenarios 1 plays one again):`),
      );
    for (const number of numbers) {
      console.log(wrapped(lineOf(scenarios[number - scenarios[0]!.number]!, index)));
    }
  });
}

function rowsOf(losses: Losses): string[][] {
  const standings = [
    ['stock', losses.againstStock, TOLERANCE.ofStock],
    ["stock plus the plugin's cost", losses.againstStockWithPlugin, TOLERANCE.ofStock],
    ['the best rival', losses.againstBestRival, TOLERANCE.ofBestRival],
  ] as const;
  return standings.map(([rival, standing, tolerance], row) => [
    row === 0 ? losses.policy : '',
    rival,
    `${signedPercent(standing.meanDifference)} %`,
    `${signedPercent(standing.worstDifference)} %`,
    `${100 * tolerance} %`,
    `${standing.trailsIn.length}`,
  ]);
}

function lineOf(scenario: HuntedScenario, policyIndex: number): string {
  const { number, description, policies, stockMs, bestRival, bestRivalMs } = scenario;
  const rivals = new Map([['stock', stockMs]]).set(bestRival, bestRivalMs);
  const times = [...rivals].map(([name, meanMs]) => `${name} ${duration(meanMs)}`).join(', ');
  return `- scenario ${number}: ${duration(policies[policyIndex]!.meanFctMs)} (${times}); ${description}`;
}
