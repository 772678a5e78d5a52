import { containerValueMs } from '../../../../core/policies/lookahead/container-value';
import { FunctionDemands } from '../../../../core/view/function-demands';
import { anAction } from '../../../support/cluster';

const ACTION = anAction();
const START_MS = 1000;

/** The share of a start-up that a container is worth, `silentMs` after the last of 13 calls. */
function shareAfter({ gapsMs, silentMs = 0, others = 0, horizonMs = 20_000, runMs = 70, holding }) {
  const demands = new FunctionDemands();
  demands.of(ACTION.name).runMs.add(runMs);
  demands.of(ACTION.name).startMs.add(START_MS);
  let atMs = 0;
  for (let call = 0; call < 13; call++) {
    demands.noteArrival(ACTION, (atMs += gapsMs[call % gapsMs.length]));
  }
  const request = { demands, holding, nowMs: atMs + silentMs };
  return containerValueMs(ACTION, others, horizonMs, request) / START_MS;
}

test.each([
  ["a timer's, just before its call", { gapsMs: [300_000], silentMs: 299_000 }, 0.8, 1],
  ["a timer's, just after its call", { gapsMs: [300_000], silentMs: 1000 }, 0, 0.02],
  ['that of a timer which has stopped', { gapsMs: [60_000], silentMs: 400_000 }, 0, 0.05],
  ['one that expires before its call', { gapsMs: [900_000], horizonMs: 600_000 }, 0, 0.05],
  ["a busy action's only one", { gapsMs: [200] }, 0.95, 1],
  ['a second one for calls that never overlap', { gapsMs: [10_000], others: 1 }, 0, 0.02],
  ['a second one for calls that come in pairs', { gapsMs: [1, 20_000], others: 1 }, 0.3, 0.7],
  ['a fifth one for ten calls at once', { gapsMs: [10], others: 4 }, 0.99, 1],
  ['a fortieth one for ten calls at once', { gapsMs: [10], others: 39 }, 0, 0.01],
  ['one of hundreds that are all busy', { gapsMs: [1], runMs: 900, others: 400 }, 0.99, 1],
  ['one for calls that all come in one instant', { gapsMs: [0], others: 1 }, 0.99, 1],
])('the value of a container: %s', (_, traffic, least, most) => {
  const share = shareAfter(traffic);
  expect(share).toBeGreaterThanOrEqual(least);
  expect(share).toBeLessThanOrEqual(most);
});

test('a spare container is worth less where a short call can wait for the other', () => {
  const pairs = { gapsMs: [1, 20_000], others: 1 };
  expect(shareAfter({ ...pairs, holding: {} })).toBeLessThan(shareAfter(pairs) / 3);
});

test("another caller's or revision's calls give a container no value", () => {
  const demands = new FunctionDemands();
  for (const atMs of [0, 100, 200]) demands.noteArrival(ACTION, atMs);
  const valueOf = (change) =>
    containerValueMs({ ...ACTION, ...change }, 0, 20_000, { demands, nowMs: 200 });
  expect(valueOf({})).toBeGreaterThan(1000);
  expect([valueOf({ caller: 'other' }), valueOf({ revision: '2' })]).toEqual([0, 0]);
});

test('a container is still counted after very many other actions have been called', () => {
  const demands = new FunctionDemands();
  demands.countContainer(ACTION, 0, 1);
  for (let caller = 0; caller < 50_000; caller++) demands.noteArrival({ ...ACTION, caller }, 0);
  expect(demands.containersOf(ACTION)).toBe(1);
});
