import { ownTestbed } from '../../../live/compare/own-testbed';
import { withTrials } from '../../../live/compare/with-trials';
import { SMALL_TESTBED } from '../../support/real-runs';

const variables = {
  WHISKRANK_OPENWHISK_URL: 'http://127.0.0.1:1',
  WHISKRANK_OPENWHISK_AUTH: 'uuid:key',
  WHISKRANK_COUCHDB_URL: 'http://127.0.0.1:1',
  WHISKRANK_REDIS_URL: 'redis://127.0.0.1:1',
};

test('no cluster is touched unless it is named as a testbed', async () => {
  const work = jest.fn();
  await expect(withTrials({}, SMALL_TESTBED, work)).rejects.toThrow(/name it as a testbed/);
  expect(work).not.toHaveBeenCalled();
});

test.each(['WHISKRANK_OPENWHISK_URL', 'WHISKRANK_OPENWHISK_AUTH', 'WHISKRANK_REDIS_URL'])(
  '%s has no default',
  async (name) => {
    await expect(ownTestbed('true', { ...variables, [name]: '' })).rejects.toThrow(name);
  },
);

test('a reset command that fails is an error', async () => {
  const testbed = await ownTestbed('exit 3', variables);
  await expect(testbed.recover()).rejects.toThrow('the reset command ended with 3');
});

test('tidying up ends a reset that is under way', async () => {
  const testbed = await ownTestbed('sleep 30; true', variables);
  const resetting = testbed.recover();
  await testbed.tidyUp();
  await expect(resetting).rejects.toThrow('ended with SIGKILL');
});
