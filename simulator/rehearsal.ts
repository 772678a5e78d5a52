import { Hiku } from '../core/policies/hiku';
import type { Policy } from '../core/policies/policy';
import { knowledgeOf, type Knowledge } from '../core/view/knowledge';
import { Reads } from '../core/view/reads';
import type { Random } from '../lib/random';
import { saturatedMs } from '../workloads/capacity';
import type { Scenario } from '../workloads/scenario';
import { Episode } from './episode';

const CALLS_PER_FUNCTION = 30;
const BUSY_SHARE = 0.4;

/**
 * What an agent has learned after it has served some calls of each function on this cluster. They
 * come at random times, so it knows nothing of the episode's traffic.
 */
export async function rehearse(
  scenario: Scenario,
  packageName: string,
  random: Random,
): Promise<Knowledge> {
  const { functions } = scenario;
  const calls = functions.map(() => CALLS_PER_FUNCTION);
  const durationMs = saturatedMs(scenario, calls) / BUSY_SHARE;
  const arrivals = Array.from({ length: CALLS_PER_FUNCTION * functions.length }, (_, index) => {
    return { atMs: durationMs * random.uniform(), functionIndex: index % functions.length };
  }).sort((a, b) => a.atMs - b.atMs);
  const hiku = new Hiku(random);
  const policy: Policy = { reads: Reads.Work, score: (request) => hiku.score(request) };
  const workload = { functions, arrivals };
  const simulation = new Episode({
    cluster: { ...scenario, workflow: undefined },
    workload,
    policy,
    random,
    packageName,
  });
  await simulation.run();
  return knowledgeOf(simulation.view);
}
