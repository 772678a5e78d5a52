import { objectiveSections } from '../../evaluation/objective-tables';
import { loadScenario } from '../../workloads/load-scenario';
import type { Evaluator } from './evaluator';
import { code, seconds, table } from './markdown';

/** A scenario's own policies, on its own synthetic arrivals. */
export async function objectivesTable(
  evaluator: Evaluator,
  scenario: string,
  { episodes }: { episodes: number },
): Promise<string> {
  const { evaluation } = await loadScenario(scenario);
  const policies = evaluation!.policies!;
  const comparison = await evaluator.compare({ scenario, policies, episodes, isSynthetic: true });
  const { head, rows } = objectiveSections(comparison)[0]!.table;
  return table(
    [...head, 'mean time'].map((text) => text[0]!.toUpperCase() + text.slice(1)),
    comparison.policies.map(({ policy, meanFctMs }, index) => {
      return [code(policy), ...rows[index]!.slice(1), seconds(meanFctMs)];
    }),
  );
}

export async function workflowTable(evaluator: Evaluator): Promise<string> {
  const scenario = 'darly';
  const policies = (await loadScenario(scenario)).evaluation!.policies!;
  const comparison = await evaluator.compare({
    scenario,
    policies,
    episodes: 20,
    isSynthetic: true,
  });
  const met = (missRate: number): string => `${(100 * (1 - missRate)).toFixed(1)} %`;
  return table(
    ['Policy', 'Met', 'Loose', 'Strict', 'QoS quotient', 'Replicas', 'Invokers'],
    comparison.policies.map((row) => [
      row.policy.startsWith('fixed:') ? 'the best fixed plan' : code(row.policy),
      met(row.deadlineMissRate!),
      ...row.deadlines!.map(({ missed, calls }) => met(missed / calls)),
      row.meanQosQuotient!.toFixed(2),
      row.meanReplicas!.toFixed(1),
      row.meanInvokers!.toFixed(1),
    ]),
  );
}
