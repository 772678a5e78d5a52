import { actionHash } from '../../../core/openwhisk/stock-hash';
import { deployedName, drawHomeSeed } from '../../../live/compare/homes';
import { runLiveEpisode } from '../../../live/compare/live-episode';
import { SMALL_TESTBED } from '../../support/real-runs';

// Under their own names, the first pair always shares a home among four, and the second never.
test.each([
  ['a', 'e'],
  ['a', 'b'],
])('%s and %s share one of four homes in a quarter of the episodes', (...names) => {
  let collisions = 0;
  for (let episode = 0; episode < 1000; episode++) {
    const [first, second] = names.map((name) => {
      const action = `guest/whiskrank/${deployedName(name, drawHomeSeed(1, episode))}`;
      return actionHash('guest', action) % 4;
    });
    if (first === second) collisions++;
  }
  expect(collisions / 1000).toBeCloseTo(0.25, 1);
});

test("an episode deploys, calls and deletes the drawn name, and reports the function's own", async () => {
  const requests = [];
  const note = (verb, answer?) => async (path) => (requests.push(`${verb} ${path}`), answer);
  const api = {
    putPackage: async () => undefined,
    putAction: note('put'),
    invoke: note('invoke', { kind: 'accepted', activationId: '1' }),
    deleteAction: note('delete'),
  };
  const activation = { activationId: '1', statusCode: 0, waitMs: 10, durationMs: 90 };
  const cluster = { api, namespace: 'guest', store: { fetch: async () => [activation] } };
  const observer = {
    awaitInvokersOf: async () => undefined,
    hasRun: () => true,
    outcomes: new Map(),
    invokers: new Map(),
  };
  const plan = { calls: [{ atMs: 0, spec: SMALL_TESTBED.functions[0], factor: 1 }], warmUpMs: 0 };
  const { calls } = await runLiveEpisode(
    cluster,
    { scenario: SMALL_TESTBED, plan, homeSeed: 7 },
    observer,
  );
  // Stored runs depend on this very name.
  const action = 'whiskrank/f200-f0d12a20';
  expect(requests).toEqual([`put ${action}`, `invoke ${action}`, `delete ${action}`]);
  expect(calls).toMatchObject([{ functionName: 'f200', fctMs: 100 }]);
});
