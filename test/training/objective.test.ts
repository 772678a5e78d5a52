import { relativeCost, metricsOf, parseObjective } from '../../training/objective';
import { objectiveCosts } from '../../training/rounds/objective-costs';

const node = () => ({ shareOfNodes: 0.25 });
const [first, second] = [node(), node()];
const call = (callId, fctMs, energyJoules, on) => {
  const rest = { arrivedMs: Number(callId), deadlineMs: 200, causedDelayMs: 0 };
  return { callId, fctMs, energyJoules, node: on, ...rest };
};
const run = [call('0', 100, 3, first), call('1', 300, 1, first), call('2', 200, 2, second)];

test('an objective names its weights, and a name alone weighs 1', () => {
  expect(parseObjective('Deadlines, energy = 0.2')).toEqual({
    time: 0,
    deadlines: 1,
    energy: 0.2,
    nodes: 0,
  });
});

test.each(['', 'money=1', 'time=-1', 'time=fast', 'time=0', 'time='])('"%s" is refused', (text) => {
  expect(() => parseObjective(text)).toThrow(/^--objective: /);
});

test.each([
  ['time', [0.5, 1.5, 1]],
  ['deadlines', [0, 1, 0]],
  ['energy', [1.5, 0.5, 1]],
  ['nodes', [0.75, 0, 0.75]],
])('each call pays its own part of %s, and halves that of the next', (name, costs) => {
  const [costsOf] = objectiveCosts([run], parseObjective(name), 1 / Math.LN2);
  const entries = run.map(({ callId, arrivedMs }) => costsOf({ callId, atMs: arrivedMs }));
  expect(entries.map(({ own }) => own)).toEqual(costs);
  expect(entries[0].later).toBeCloseTo(costs[0] + costs[1] / 2 + costs[2] / 4);
});

test('the tail is the slowest twentieth, and only its calls and the cold ones pay for those', () => {
  const calls = Array.from({ length: 40 }, (_, at) => {
    return { ...call(`${at}`, 10 * (at + 1), 1, first), cold: at === 0 };
  });
  expect(metricsOf(calls)).toMatchObject({ tailMs: 395, coldShare: 1 / 40 });
  const [costsOf] = objectiveCosts([calls], parseObjective('tail=2,cold=3'), 1);
  const costs = calls.map(({ callId }) => costsOf({ callId, atMs: 0 }).own);
  const ofTail = [10, 20].map((ms) => expect.closeTo((2 * ms) / (0.05 * 395)));
  expect(costs).toEqual([3, ...Array(37).fill(0), ...ofTail]);
  const reference = { ...metricsOf(calls), tailMs: 790, coldShare: 0 };
  expect(relativeCost(calls, reference, parseObjective('tail,cold=10'))).toBeCloseTo(
    Math.exp(0.25) / 2,
  );
});

test('a run is judged by its weighted differences from the reference', () => {
  const reference = { ...metricsOf(run), joules: 4, lateShare: 0 };
  expect(relativeCost(run, reference, parseObjective('energy'))).toBeCloseTo(0.5);
  expect(relativeCost(run, reference, parseObjective('deadlines=3,time'))).toBeCloseTo(Math.E);
});
