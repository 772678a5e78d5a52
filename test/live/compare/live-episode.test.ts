import { runLiveEpisode } from '../../../live/compare/live-episode';
import { SMALL_TESTBED } from '../../support/real-runs';

/** Plays a call a millisecond, the first as a warm-up. The controller answers with `statuses`. */
function play(statuses: number[]) {
  let sent = 0;
  const done = async () => undefined;
  const invoke = async () => {
    const status = statuses[sent++];
    return status === 202
      ? { kind: 'accepted', activationId: `id${sent}` }
      : { kind: 'refused', status };
  };
  const fetch = async (_, ids) =>
    ids.map((activationId) => ({ activationId, statusCode: 0, waitMs: 10, durationMs: 200 }));
  const api = { putPackage: done, putAction: done, deleteAction: done, invoke };
  const invokers = new Map(statuses.map((_, index) => [`id${index + 1}`, 1]));
  const calls = statuses.map((_, atMs) => ({ atMs, spec: SMALL_TESTBED.functions[0], factor: 1 }));
  return runLiveEpisode(
    { api, namespace: 'guest', store: { fetch } },
    { scenario: SMALL_TESTBED, plan: { calls, warmUpMs: 1 }, homeSeed: 7 },
    { awaitInvokersOf: done, hasRun: () => true, outcomes: new Map(), invokers },
  );
}

test('the warm-up is kept apart, and a refused call is charged to the run', async () => {
  expect(await play([202, 429, 202])).toMatchObject({
    warmUpCalls: [{ arrivedMs: -1, fctMs: 210 }],
    calls: [
      { arrivedMs: 0, failure: 'refused', fctMs: 60_200, invoker: -1 },
      { arrivedMs: 1, fctMs: 210, invoker: 1 },
    ],
  });
});

test.each([
  [[202, 401, 429], '1 of 3 calls did not complete; the first was refused: 401'],
  [[503, 503], '2 of 2 calls did not complete; the first was refused: 503'],
])('the answers %j make the run invalid', async (statuses, message) => {
  await expect(play(statuses)).rejects.toThrow(message);
});
