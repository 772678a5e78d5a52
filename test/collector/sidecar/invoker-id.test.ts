import { createLogger } from '../../../adapters/process/logger';
import { followInvokerId } from '../../../collector/sidecar/invoker-id';
import { serveListings, type Listing } from '../../testbed/kubernetes/listing-server';

const LAST_ID = 99;

test.each<[string, (Listing | null)[], (number | undefined)[]]>([
  [
    'takes the id listed for exactly its name',
    [{ invoker0: 'down', 'invoker1/ow-invoker-10': 'up', 'invoker2/ow-invoker-1': 'unhealthy' }],
    [2],
  ],
  ['waits for the controller and the invoker', [null, {}, { 'invoker0/ow-invoker-1': 'up' }], [0]],
  [
    'keeps the id while no controller answers',
    [{ 'invoker3/ow-invoker-1': 'up' }, null, { 'invoker3/ow-invoker-1': 'up' }],
    [3],
  ],
  [
    'gives up an id that another invoker has taken',
    [{ 'invoker3/ow-invoker-1': 'up' }, { 'invoker3/ow-invoker-2': 'up' }],
    [3, undefined],
  ],
  [
    'takes a new id only when the old one is down',
    [
      { 'invoker3/ow-invoker-1': 'up' },
      { 'invoker0/ow-invoker-1': 'up', 'invoker3/ow-invoker-1': 'up' },
      { 'invoker0/ow-invoker-1': 'up', 'invoker3/ow-invoker-1': 'down' },
    ],
    [3, undefined, 0],
  ],
])('%s', async (_title, listings, expected) => {
  const controller = await serveListings([
    ...listings,
    { [`invoker${LAST_ID}/ow-invoker-1`]: 'up' },
  ]);
  const search = { controllerUrl: controller.url, name: 'ow-invoker-1', intervalMs: 1 };
  const logger = createLogger('collector', 'silent');
  const ids = [];
  for await (const id of followInvokerId(search, logger, AbortSignal.timeout(30_000))) {
    ids.push(id);
    if (id === LAST_ID) break;
  }
  controller.stop();
  expect(ids).toEqual([...expected, LAST_ID]);
});
