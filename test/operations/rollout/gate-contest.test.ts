import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { resolvePolicy } from '../../../adapters/policies/resolve-policy';
import { realContest } from '../../../operations/rollout/gate-contest';
import { scratchFolder } from '../../support/cli';
import { runsOn, SMALL_TESTBED } from '../../support/real-runs';

const scratch = scratchFolder();

async function contestOf(candidate, names) {
  writeFileSync(join(scratch, 'runs.json'), JSON.stringify(await runsOn(SMALL_TESTBED, names, 2)));
  const inService = { agent: { policy: 'hiku', model: null } };
  const { comparison } = await realContest(await resolvePolicy(candidate), inService, scratch);
  return comparison.policies.map(({ policy }) => policy);
}

test('real runs are paired under the keeper that both policies had', async () => {
  const pair = ['hiku+knative', 'whiskrank-hold+knative'];
  expect(await contestOf('whiskrank-hold', ['hiku', ...pair])).toEqual(pair);
  await expect(contestOf('whiskrank', pair)).rejects.toThrow(/no runs of whiskrank,/);
  await expect(contestOf('whiskrank', ['hiku', 'whiskrank+knative'])).rejects.toThrow(
    /different keepers/,
  );
});
