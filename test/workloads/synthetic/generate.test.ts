import { mean, percentile, sum } from '../../../lib/statistics';
import * as shipped from '../../../workloads/synthetic/azure-2019.json';
import { FITTED_SHAPE, type BandFigures } from '../../../workloads/synthetic/figures';
import { dispersion, fitFigures } from '../../../workloads/synthetic/fit';
import { syntheticWindows } from '../../../workloads/synthetic/generate';
import { readTrace } from '../../../workloads/traces/read-trace';
import { describeWithSharedData, sharedData } from '../../support/shared-data';

function windowsOf(band: Partial<BandFigures>) {
  const plain = { minCalls: 1, steadyShare: 0, dispersionQuantiles: [1, 1], burstMinutes: 1 };
  const figures = { callsQuantiles: [90, 90], bands: [{ ...plain, ...band }] };
  return syntheticWindows(FITTED_SHAPE, figures);
}

test.each([
  { minutes: 1, maxCalls: 1 },
  { minutes: 60, maxCalls: 318 },
  { minutes: 1440, maxCalls: 5 },
])('every window fits $minutes minutes and $maxCalls calls', (shape) => {
  const windows = syntheticWindows(shape);
  const misfits = windows.filter(
    ({ calls, callsByMinute }) =>
      calls < 1 ||
      calls > shape.maxCalls ||
      calls !== sum(callsByMinute) ||
      callsByMinute.length !== shape.minutes,
  );
  expect(windows.length).toBeGreaterThan(0);
  expect(misfits).toEqual([]);
});

test.each([1, 4, 12])('windows have the dispersion asked for: %d', (wanted) => {
  const windows = windowsOf({ dispersionQuantiles: [wanted, wanted] });
  const got = mean(windows.map((window) => dispersion(window.callsByMinute)));
  expect(got / wanted).toBeCloseTo(1, 1);
});

test('fitting recovers the figures that made the windows', () => {
  const made = { steadyShare: 0.3, dispersionQuantiles: [6, 6], burstMinutes: 3 };
  const { callsQuantiles, bands } = fitFigures(windowsOf(made));
  expect(new Set(callsQuantiles)).toEqual(new Set([90]));
  expect(bands).toHaveLength(1);
  expect(bands[0]!.steadyShare).toBeCloseTo(0.3, 1);
  expect(percentile(bands[0]!.dispersionQuantiles, 0.5) / 6).toBeCloseTo(1, 0);
  expect(bands[0]!.burstMinutes).toBeCloseTo(3, 0);
});

describeWithSharedData('the shipped figures', () => {
  test('are those of the training traces', async () => {
    const { windows } = await readTrace(sharedData('train'), FITTED_SHAPE);
    const { callsQuantiles, bands } = shipped;
    expect(fitFigures(windows)).toEqual({ callsQuantiles, bands });
  });
});
