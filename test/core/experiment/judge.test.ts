import { countsOf, emptyTally, isModelWindow } from '../../../core/protocol/experiment';
import { Random } from '../../../lib/random';
import { formatExperiment } from '../../../cli/print/experiment';
import { judgeExperiment } from '../../../core/experiment/judge';

const WINDOW_MS = 60_000;
const MUCH_LATER_MS = 1e9;

/** Each window has `[calls, meanMs]`. One more has begun after them. */
function tallyOf(windows) {
  const tally = { ...emptyTally(0, WINDOW_MS), lastWindow: windows.length };
  windows.forEach(([calls, meanMs], window) => {
    if (calls > 0) Object.assign(countsOf(tally, window), { calls, totalFctMs: calls * meanMs });
  });
  return tally;
}

const steady = (count) =>
  Array.from({ length: count }, (_, window) => [10, isModelWindow(window) ? 80 : 100]);

/** The load doubles over the run and wanders besides; calls slow down with it. */
function simulate(seed, modelFactor, windows) {
  const random = new Random('experiment', seed);
  let wander = 1;
  const counts = Array.from({ length: windows }, (_, window) => {
    wander *= random.logNormal(0.05);
    const load = (1 + window / windows) * wander;
    const meanMs = 500 * load * random.logNormal(0.1) * (isModelWindow(window) ? modelFactor : 1);
    return [Math.round(200 * load * random.logNormal(0.1)), meanMs];
  });
  return judgeExperiment(tallyOf(counts), MUCH_LATER_MS);
}

function shareOfRuns(modelFactor, windows, holds) {
  const runs = Array.from({ length: 1000 }, (_, seed) => simulate(seed, modelFactor, windows));
  return runs.filter(holds).length / runs.length;
}

test.each([8, 24, 96])(
  'with no difference, %i drifting windows cover zero 95 % of the time',
  (n) => {
    const covered = shareOfRuns(1, n, ({ verdict }) => verdict === 'inconclusive');
    expect(covered).toBeGreaterThan(0.93);
    expect(covered).toBeLessThan(0.98);
  },
);

test.each([
  [0.8, 'model-faster'],
  [1.25, 'model-slower'],
])('a model that takes %f of the time is found, at its true size', (factor, expected) => {
  expect(shareOfRuns(factor, 24, ({ verdict }) => verdict === expected)).toBeGreaterThan(0.95);
  const covers = ({ interval }) => interval.low < factor - 1 && factor - 1 < interval.high;
  expect(shareOfRuns(factor, 24, covers)).toBeGreaterThan(0.93);
});

test('a steady drift favours neither side', () => {
  const drifting = Array.from({ length: 8 }, (_, window) => [10, 100 + 10 * window]);
  const result = judgeExperiment(tallyOf(drifting), MUCH_LATER_MS);
  expect(result.difference).toBe(0);
  expect(formatExperiment(result)).toContain('The interval includes zero');
});

test.each([
  ['all have long ended', {}, MUCH_LATER_MS, 4],
  ['the mode changed in the last one', { lastWindow: 7 }, MUCH_LATER_MS, 3],
  ['the last has only just ended', {}, 8 * WINDOW_MS + 1000, 3],
  ['the last ended 10 s ago', {}, 8 * WINDOW_MS + 10_000, 4],
  ['slow calls may still be running', { longestFctMs: 30_000 }, 8 * WINDOW_MS + 10_000, 3],
  ['it has just begun', {}, 0, 0],
])('only finished windows count, when %s', (_, fields, nowMs, pairs) => {
  const result = judgeExperiment({ ...tallyOf(steady(8)), ...fields }, nowMs);
  expect(result).toMatchObject({ pairs, stock: { calls: 10 * pairs } });
  expect(formatExperiment(result)).toContain(pairs < 4 ? `Too few pairs` : '-20.0 %');
});

test('a window without calls takes its partner out with it', () => {
  const tally = tallyOf(steady(10).with(2, [0, 0]).with(3, [1000, 5000]));
  Object.assign(countsOf(tally, 1), { fallbacks: 4, timedCalls: 10, coldStarts: 2 });
  const result = judgeExperiment(tally, MUCH_LATER_MS);
  expect(result).toMatchObject({
    pairs: 4,
    emptyPairs: 1,
    stock: { calls: 40, meanFctMs: 100 },
    model: { calls: 40, meanFctMs: 80, coldStarts: 2 },
    fallbackShare: 0.1,
  });
  expect(formatExperiment(result)).toMatch(/stock.*not known.*\n.*model.* 2 \(20\.0 %\)/);
});
