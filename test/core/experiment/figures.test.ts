import { breakDown } from '../../../core/experiment/breakdown';
import { FIGURE_NAMES, GroupFigures } from '../../../core/experiment/figures';
import { Random } from '../../../lib/random';
import { percentile } from '../../../lib/statistics';
import { blocksOf, noisyBlocks } from '../../support/experiment';

const RUNS = 300;

function runsOf(label, traffic, runs = RUNS) {
  return Array.from({ length: runs }, (_, seed) => {
    const group = new GroupFigures(noisyBlocks(new Random(label, seed), traffic), 0.95);
    const [p95, p99] = [group.percentile(95), group.percentile(99)];
    return { mean: group.mean(), p95, p99, cold: group.coldStartShare() };
  });
}

const shareOf = (runs, holds) => runs.filter(holds).length / runs.length;
const covers = ({ interval }, truth) => interval.low <= truth && truth <= interval.high;

test.each([
  ['no difference, in 6 pairs', { pairs: 6, calls: 300, factor: 1 }],
  ['a gain, in blocks of unequal length', { pairs: 48, calls: 60, factor: 0.8 }],
  ['a p99 at the gap between warm and cold', { pairs: 12, factor: 1.25, coldShare: 0.01 }],
])('with %s, the intervals cover the truth about 95 % of the time', (label, traffic) => {
  const runs = runsOf(label, traffic);
  const change = traffic.factor - 1;
  for (const [name, truth] of Object.entries({ mean: change, p95: change, p99: change, cold: 0 })) {
    const covered = shareOf(runs, (run) => covers(run[name], truth));
    expect([name, covered > 0.92 && covered < 0.995 ? 'about 95 %' : covered]).toEqual([
      name,
      'about 95 %',
    ]);
  }
});

test('a true gain in the tail is found', () => {
  const runs = runsOf('gain', { pairs: 24, factor: 0.6, coldShare: 0.03 }, 30);
  for (const name of ['mean', 'p95', 'p99']) {
    expect(shareOf(runs, (run) => run[name].verdict === 'model-better')).toBeGreaterThan(0.8);
  }
});

test('more cold starts are found, at their true size', () => {
  const runs = runsOf('cold', { coldShare: 0.02, modelColdShare: 0.06 }, 100);
  expect(shareOf(runs, ({ cold }) => cold.verdict === 'model-worse')).toBeGreaterThan(0.9);
  expect(shareOf(runs, ({ cold }) => covers(cold, 0.04))).toBeGreaterThanOrEqual(0.9);
});

test('percentiles are within a bin of the exact ones', () => {
  const random = new Random('exact');
  const times = [[], []];
  const blocks = blocksOf(20, (add, isModel) => {
    for (let call = 0; call < 100; call++) {
      times[Number(isModel)].push((isModel ? 200 : 900) * random.logNormal(1));
      add(times[Number(isModel)].at(-1));
    }
  });
  for (const percent of [95, 99]) {
    const { stock, model } = new GroupFigures(blocks, 0.95).percentile(percent);
    expect(Math.abs(stock / percentile(times[0], percent / 100) - 1)).toBeLessThan(0.03);
    expect(Math.abs(model / percentile(times[1], percent / 100) - 1)).toBeLessThan(0.03);
  }
});

const constant = (pairs, calls, stockMs, modelMs) =>
  new GroupFigures(
    blocksOf(pairs, (add, isModel) => {
      for (let call = 0; call < calls; call++) add(isModel ? modelMs : stockMs);
    }),
    0.95,
  );

test.each([
  ['in one bin', 1000, 1002, 'inconclusive'],
  ['astride the edge of a bin', 1025, 1023, 'inconclusive'],
  ['far apart', 1000, 700, 'model-better'],
  ['as far apart as can be', 1, 4e6, 'model-worse'],
])('times that never vary, %s, are covered', (_, stockMs, modelMs, verdict) => {
  const figure = constant(4, 300, stockMs, modelMs).percentile(99);
  expect([figure.verdict, covers(figure, modelMs / stockMs - 1)]).toEqual([verdict, true]);
  expect((1 + figure.interval.high) / (1 + figure.interval.low)).toBeLessThan(1.1);
});

test.each([
  [4, 7, ['too-few-calls', 'too-few-calls', 'too-few-calls']],
  [4, 49, ['model-better', 'too-few-calls', 'too-few-calls']],
  [4, 50, ['model-better', 'model-better', 'too-few-calls']],
  [4, 250, ['model-better', 'model-better', 'model-better']],
  [3, 400, ['too-few-pairs', 'too-few-pairs', 'too-few-pairs']],
])('%i pairs of %i calls give the mean, p95 and p99 %j', (pairs, calls, verdicts) => {
  const group = constant(pairs, calls, 100, 50);
  const figures = [group.mean(), group.percentile(95), group.percentile(99)];
  expect(figures.map(({ verdict }) => verdict)).toEqual(verdicts);
});

test('one bad window proves nothing, however many calls it had', () => {
  const blocks = blocksOf(8, (add, _, window) => {
    for (let call = 0; call < 2000; call++) add(window === 3 ? 5000 : 100, window === 3);
  });
  const group = new GroupFigures(blocks, 0.95);
  const figures = [group.mean(), group.percentile(99), group.coldStartShare()];
  expect(figures.map(({ verdict }) => verdict)).toEqual(Array(3).fill('inconclusive'));
});

test('one cold start in each of few windows proves nothing, though the blocks agree', () => {
  const blocks = blocksOf(4, (add, isModel) => {
    for (let call = 0; call < 50; call++) add(100, !isModel && call === 0);
  });
  expect(new GroupFigures(blocks, 0.95).coldStartShare().verdict).toBe('inconclusive');
});

describe('among 32 names', () => {
  async function findings(seed, factorOfFirst) {
    const random = new Random('names', seed);
    const named = (kind) =>
      new Map(
        Array.from({ length: 16 }, (_, at) => {
          const factor = kind === 'action' && at === 0 ? factorOfFirst : 1;
          return [`${kind}-${at}`, noisyBlocks(random, { pairs: 12, calls: 100, factor })];
        }),
      );
    const groups = { pairs: 12, all: [], namespace: named('namespace'), action: named('action') };
    const { namespaces, actions } = await breakDown(groups, async () => {});
    return [...namespaces, ...actions].flatMap((row) =>
      FIGURE_NAMES.filter((name) => row[name].verdict.startsWith('model-')).map(
        (name) => `${row.name} ${name} ${row[name].verdict}`,
      ),
    );
  }

  test('a report seldom finds any difference where there is none', async () => {
    let alarms = 0;
    for (let seed = 0; seed < 20; seed++) if ((await findings(seed, 1)).length > 0) alarms++;
    expect(alarms).toBeLessThanOrEqual(2);
  });

  test('the one that the model harms is named', async () => {
    const found = await findings(0, 3);
    expect(found).toContain('action-0 meanFctMs model-worse');
    expect(found.filter((finding) => !finding.startsWith('action-0 '))).toEqual([]);
  });
});
