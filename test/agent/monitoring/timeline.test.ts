import { STEP_MS, STEPS_KEPT, Timeline } from '../../../agent/monitoring/timeline';

const NOW_MS = 1_800_000_000_000;

test('gives the median and the 99th percentile of a step to within 4.5 %', () => {
  const timeline = new Timeline();
  for (let ms = 1; ms <= 1000; ms++) timeline.add(NOW_MS, ms);
  const [step, next] = timeline.read(NOW_MS + STEP_MS, 2);
  expect([step.count, next.count]).toEqual([1000, 0]);
  expect(Math.abs(step.medianMs / 500 - 1)).toBeLessThan(0.045);
  expect(Math.abs(step.p99Ms / 990 - 1)).toBeLessThan(0.045);
});

test('forgets a step that has come round, and clamps extreme durations', () => {
  const timeline = new Timeline();
  const laterMs = NOW_MS + STEPS_KEPT * STEP_MS;
  timeline.add(NOW_MS, 5);
  expect(timeline.read(laterMs).filter(({ count }) => count > 0)).toEqual([]);
  timeline.add(laterMs, 0);
  timeline.add(laterMs, 1e300);
  const { count, medianMs, p99Ms } = timeline.read(laterMs).at(-1);
  expect([count, medianMs < 0.002, p99Ms > 3_600_000]).toEqual([2, true, true]);
});
