import { Hiku } from '../../core/policies/hiku';
import { PreferringHome } from '../../core/policies/preferring-home';
import { Reads } from '../../core/view/reads';
import { aFunction, every, play } from '../support/played-calls';

const SHORT = [aFunction('short', { runMs: 10 })];
const PLATFORM = { pluginMs: 7, standingPluginMs: 1, standingMs: 500 };

/** The delays of the calls that follow a first one, which starts cold. */
async function delaysOf(timesMs, platform = PLATFORM) {
  const seen = [];
  const create = (random) =>
    Object.assign(new PreferringHome(new Hiku(random), { answersStand: true }), {
      reads: Reads.Work,
      observer: { onSettled: (call) => seen.push(call.completedAtMs - call.placedAtMs) },
    });
  const arrivals = [0, ...timesMs.map((atMs) => 2000 + atMs), 9000];
  const { delaysMs } = await play({ name: 'standing', create }, SHORT, arrivals, { platform });
  return { delaysMs: delaysMs.slice(1, -1), seenMs: seen.slice(1, timesMs.length + 1) };
}

test('calls follow an answer for as long as it stands, and the agent learns their true times', async () => {
  const { delaysMs, seenMs } = await delaysOf(every(200, 5));
  expect(delaysMs).toEqual([7, 1, 1, 7, 1]);
  expect(seenMs.map(Math.round)).toEqual([17, 11, 11, 17, 11]);
});

test('a call that overlaps another is asked about', async () => {
  expect((await delaysOf([0, 100, 105])).delaysMs).toEqual([7, 1, 7]);
});

test('with standingMs at 0, every call is asked about', async () => {
  expect((await delaysOf([0, 100], { ...PLATFORM, standingMs: 0 })).delaysMs).toEqual([7, 7]);
});
