import { NO_INVOKER } from '../../../core/episodes/call-result';
import { PolicySeries } from '../../../evaluation/report/series';

const call = (arrivedMs, fctMs, invoker = 0) => ({ arrivedMs, fctMs, invoker });
const valueAt = (points, x) => points.findLast((point) => point[0] <= x)[1];

function seriesOf(...episodes) {
  const series = new PolicySeries();
  episodes.forEach((calls, episode) => {
    const recorder = series.record(episode);
    calls.forEach(recorder.add);
    recorder.end();
  });
  return series;
}

test('calls in flight follow the first episode', () => {
  const series = seriesOf([call(2000, 2000), call(1000, 9000)], [call(0, 50_000)]);
  expect([0.5, 1.5, 3, 5, 11].map((at) => valueAt(series.inFlight(), at))).toEqual([0, 1, 2, 1, 0]);
});

test('the distribution rises from none to all of the calls', () => {
  const series = seriesOf([50, 50, 700, 20_000].map((fctMs) => call(0, fctMs)));
  const points = series.distribution();
  expect([0.049, 0.1, 1, 30].map((at) => valueAt(points, at))).toEqual([0, 50, 75, 100]);
});

test('a busy invoker shows even if it is another one in each episode', () => {
  const on = (...invokers) => invokers.map((invoker) => call(0, 1, invoker));
  const series = seriesOf(on(0, 0, 0, 1, NO_INVOKER), on(0, 1, 1, 1));
  expect(series.load()).toEqual([
    [1, 75],
    [2, 25],
  ]);
});

test('the tail is of added delay, and stops before the zero that a logarithm cannot show', () => {
  const calls = [21, 21, 300, 9000].map((ms) => ({ ...call(0, 5000 + ms), warmRunMs: 5000 }));
  const points = seriesOf(calls).tail();
  expect([20, 100, 1000, 1e6].map((at) => valueAt(points, at))).toEqual([100, 50, 25, 25]);
});
