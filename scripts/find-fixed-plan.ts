import { isLate } from '../core/episodes/call-result';
import { ruleNamed } from '../core/registry/policies';
import { resourcesOf, type Plan } from '../core/workflows/workflow-state';
import { openSimulation } from '../evaluation/open-simulation';
import { sum } from '../lib/statistics';

/** Climbs, one replica at a time and from each invoker in turn, to the fixed plan that misses least. */
const USAGE = 'usage: npx tsx scripts/find-fixed-plan.ts SCENARIO MOST_REPLICAS MOST_INVOKERS';
/** No published result uses this seed. */
const SEED = 1000;
const EPISODES = 4;

function neighboursOf(plan: Plan, ids: readonly number[]): Plan[] {
  return plan.flatMap((replicas, stage) =>
    [
      ...ids.map((id) => [...replicas, id]),
      ...ids.map((id) => replicas.map(() => id)),
      ...replicas.flatMap((_, at) => [
        replicas.toSpliced(at, 1),
        ...ids.map((id) => replicas.with(at, id)),
      ]),
    ].map((changed) => plan.with(stage, changed.toSorted())),
  );
}

async function main([name, ...limits]: string[]): Promise<void> {
  const [mostReplicas, mostInvokers] = limits.map(Number);
  if (!name || !mostReplicas || !mostInvokers) throw new Error(USAGE);
  const { scenario, environment } = await openSimulation({ scenario: name, seed: SEED });
  const { stages } = scenario.workflow!;
  const ids = [...Array(sum(scenario.invokers.map(({ count }) => count))).keys()];
  const policyOf = (plan: Plan): string =>
    ['fixed', ...stages.map((stage, at) => `${stage.name}=${plan[at]!.join('+')}`)].join(':');
  const isAllowed = (plan: Plan): boolean =>
    resourcesOf(plan).replicas <= mostReplicas &&
    resourcesOf(plan).invokers <= mostInvokers &&
    plan.every(({ length }, at) => length >= 1 && length <= stages[at]!.maxReplicas);

  const missesByPolicy = new Map<string, number>();
  const missesOf = async (plan: Plan): Promise<number> => {
    const policy = policyOf(plan);
    if (missesByPolicy.has(policy)) return missesByPolicy.get(policy)!;
    let misses = 0;
    for (let workload = 0; workload < EPISODES; workload++) {
      const runs = await environment.runEpisode(ruleNamed(policy)!, { workload, attempt: 0 });
      misses += runs.filter(isLate).length;
    }
    missesByPolicy.set(policy, misses);
    return misses;
  };

  for (const id of ids) {
    let best: Plan = stages.map(() => [id]);
    for (let before: Plan | undefined; before !== best;) {
      before = best;
      for (const plan of neighboursOf(before, ids).filter(isAllowed)) {
        if ((await missesOf(plan)) < (await missesOf(best))) best = plan;
      }
    }
    console.log(`${await missesOf(best)} misses: ${policyOf(best)}`);
  }
}

void main(process.argv.slice(2));
