import { lossesOf, type HuntedScenario, type Standing } from '../../evaluation/losses';
import type { Evaluator } from './evaluator';
import { code, percent, table } from './markdown';

const POLICIES = ['whiskrank-hold', 'whiskrank'];
const KEPT = ['whiskrank', 'whiskrank-prepare'].map((keeper) => `${POLICIES[0]}+${keeper}`);
const SCENARIOS = 200;
/** The scenarios are shared out among the cores in parts of this many. */
const PART = 20;
/** No other use of `hunt` in this project has this seed, so the draw is a fresh one. */
const SEED = 206;

export async function huntTable(evaluator: Evaluator, traces: readonly string[]): Promise<string> {
  const parts = Array.from({ length: SCENARIOS / PART }, (_, part) =>
    evaluator.hunt([
      ...traces.flatMap((trace) => ['--trace', trace]),
      ...['--policy', [...POLICIES, ...KEPT].join(), '--seed', `${SEED}`],
      ...['--first', `${1 + part * PART}`, '--scenarios', `${PART}`],
    ]),
  );
  const scenarios = (await Promise.all(parts)).flatMap((part) => part.scenarios);
  const rows = lossesOf(scenarios).flatMap((losses) => [
    [code(losses.policy), 'stock', ...cellsOf(losses.againstStock), `${losses.guardTrips}`],
    ['', "stock plus the plugin's cost", ...cellsOf(losses.againstStockWithPlugin), ''],
    KEPT.includes(losses.policy)
      ? ['', 'the same without a keeper', ...cellsOf(againstUnkept(scenarios, losses.policy)), '']
      : ['', 'the best of stock and all rules', ...cellsOf(losses.againstBestRival), ''],
  ]);
  const head = ['Policy', 'Against', 'On average', 'At worst', `Trails in, of ${SCENARIOS}`];
  return table([...head, 'Trips of the guard'], rows);
}

/** The policy without a keeper takes stock's place, and so has stock's margin. */
function againstUnkept(scenarios: readonly HuntedScenario[], policy: string): Standing {
  const rebased = scenarios.map((one) => ({ ...one, stockMs: one.policies[0]!.meanFctMs }));
  return lossesOf(rebased).find((losses) => losses.policy === policy)!.againstStock;
}

function cellsOf({ meanDifference, worstDifference, trailsIn }: Standing): string[] {
  return [percent(meanDifference), percent(worstDifference), `${trailsIn.length}`];
}
