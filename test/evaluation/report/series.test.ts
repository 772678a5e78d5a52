import { PolicySeries } from '../../../evaluation/report/series';

const call = (arrivedMs, fctMs, invoker = 0) => ({ arrivedMs, fctMs, invoker });
const valueAt = (points, x) => points.findLast((point) => point[0] <= x)[1];

test('calls in flight follow the first episode', () => {
  const series = new PolicySeries();
  series.add({ episode: 0, calls: [call(1000, 9000), call(2000, 2000)] });
  series.add({ episode: 1, calls: [call(0, 50_000)] });
  expect([0.5, 1.5, 3, 5, 10].map((at) => valueAt(series.inFlight, at))).toEqual([0, 1, 2, 1, 0]);
});

test('the distribution rises from none to all of the calls', () => {
  const series = new PolicySeries();
  series.add({ episode: 0, calls: [50, 50, 700, 20_000].map((fctMs) => call(0, fctMs)) });
  const points = series.distribution();
  expect([0.049, 0.1, 1, 30].map((at) => valueAt(points, at))).toEqual([0, 50, 75, 100]);
});

test('a busy invoker shows even if it is another one in each episode', () => {
  const series = new PolicySeries();
  series.add({ episode: 0, calls: [0, 0, 0, 1].map((invoker) => call(0, 1, invoker)) });
  series.add({ episode: 1, calls: [0, 1, 1, 1].map((invoker) => call(0, 1, invoker)) });
  expect(series.load()).toEqual([
    [1, 75],
    [2, 25],
  ]);
});
