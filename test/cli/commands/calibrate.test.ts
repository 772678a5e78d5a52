import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { saveRealRuns } from '../../../live/compare/real-runs-file';
import { scratchFolder, whiskrank } from '../../support/cli';
import { runsOn, SMALL_TESTBED } from '../../support/real-runs';

const scratch = scratchFolder();

test('--check predicts other runs, and never those that were fitted on', async () => {
  for (const policy of ['hiku', 'round-robin']) {
    mkdirSync(join(scratch, policy));
    saveRealRuns(join(scratch, policy), await runsOn(SMALL_TESTBED, [policy], 1));
  }
  const checkedOn = (name) =>
    whiskrank([
      ...['calibrate', '--runs', join(scratch, 'hiku'), '--check', join(scratch, name)],
      ...['--out', join(scratch, `${name}.yaml`), '--json'],
    ]);
  const { policies } = JSON.parse((await checkedOn('round-robin')).stdout);
  expect(policies).toMatchObject([{ scenario: 'small', policy: 'round-robin' }]);
  expect(await checkedOn('hiku')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('cannot be the check too'),
  });
});
