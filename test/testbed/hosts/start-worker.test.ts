import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { LOOPBACK } from '../../../adapters/network/free-ports';
import { REPOSITORY } from '../../support/cli';
import { serveListings, type Listing } from '../kubernetes/listing-server';

// A script that has accepted the id goes on to this file, which only the image has.
const ACCEPTED = '/whiskrank/run-invoker.sh: No such file';

test.each<[string, string, (Listing | null)[], string, number?]>([
  ['refuses an id that is no number', '4; ls', [{}], 'WHISKRANK_INVOKER_ID: expected 0 to'],
  ['names a controller that does not answer', '4', [null], 'no controller answers at'],
  ['refuses an id in use', '4', [{ 'invoker4/whiskrank_': 'up' }], 'has the id 4', 15],
  ['accepts a free id', '4', [{ invoker4: 'down', 'invoker40/other': 'up' }], ACCEPTED, 15],
  ['waits out its own listing', '4', [{ 'invoker4/w': 'up' }, { 'invoker4/w': 'down' }], ACCEPTED],
])('%s', async (_title, id, listings, message, secondsWaited = 0) => {
  const controller = await serveListings(listings);
  const env = {
    PATH: process.env.PATH,
    // Bash counts on from here.
    SECONDS: `${secondsWaited}`,
    WHISKRANK_INVOKER_ID: id,
    WHISK_API_HOST_NAME: LOOPBACK,
    WHISK_API_HOST_PORT: `${controller.port}`,
  };
  const script = join(REPOSITORY, 'testbed/hosts/start-worker.sh');
  const run = promisify(execFile)('bash', [script], { env }).finally(controller.stop);
  await expect(run).rejects.toMatchObject({
    code: message === ACCEPTED ? 127 : 1,
    stderr: expect.stringContaining(message),
  });
});
