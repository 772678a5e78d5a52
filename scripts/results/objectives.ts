import { objectiveSections } from '../../evaluation/objective-tables';
import { loadScenario } from '../../workloads/load-scenario';
import type { Evaluator } from './evaluator';
import { code, seconds, table } from './markdown';

/** A scenario's own policies and some more, on its own synthetic arrivals. */
export async function objectivesTable(
  evaluator: Evaluator,
  scenario: string,
  { episodes, rivals = [] }: { episodes: number; rivals?: readonly string[] },
): Promise<string> {
  const { evaluation } = await loadScenario(scenario);
  const policies = [...evaluation!.policies!, ...rivals];
  const comparison = await evaluator.compare({ scenario, policies, episodes, isSynthetic: true });
  const { head, rows } = objectiveSections(comparison)[0]!.table;
  return table(
    [...head, 'mean time'].map((text) => text[0]!.toUpperCase() + text.slice(1)),
    comparison.policies.map(({ policy, meanFctMs }, index) => {
      return [code(policy), ...rows[index]!.slice(1), seconds(meanFctMs)];
    }),
  );
}
