import { openSimulation } from '../../evaluation/open-simulation';
import { resolvePolicy } from '../../adapters/policies/resolve-policy';
import type { PolicyDefinition } from '../../core/policies/policy';
import { comparePolicies } from '../../evaluation/comparison';
import { code, difference, seconds, table } from './markdown';

const EPISODES = 30;

/** What scoring a shortlist costs in `large`, against scoring every invoker. */
export async function samplingTable(trace: string): Promise<string> {
  const { environment } = await openSimulation({ scenario: 'large', trace, seed: 1 });
  const rows = [];
  for (const name of ['whiskrank', 'whiskrank-hold']) {
    const shortlisted = await resolvePolicy(name);
    const whole: PolicyDefinition = {
      name: 'whole',
      create: (random) => Object.assign(shortlisted.create(random), { maxCandidates: undefined }),
    };
    const plan = { policies: [whole, shortlisted], episodes: EPISODES };
    const [ofWhole, ofShortlist] = (await comparePolicies(environment, plan)).policies;
    rows.push([code(name), `${EPISODES}`, seconds(ofWhole!.meanFctMs), difference(ofShortlist!)]);
  }
  return table(['Policy', 'Episodes', 'All 100 invokers scored', 'A shortlist of 16'], rows);
}
