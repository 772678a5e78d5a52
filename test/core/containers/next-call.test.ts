import { findAppointments } from '../../../core/containers/whiskrank/appointments';
import { NextCall } from '../../../core/containers/whiskrank/next-call';
import { costAt } from '../../../core/openwhisk/keep-terms';
import { Random } from '../../../lib/random';

function waitMsAt(gapsMs, ageMs, worth = 1) {
  const { agesMs, waitsMs } = new NextCall(gapsMs).waitsPerCall(() => worth, 3000);
  return costAt({ agesMs, costs: waitsMs, lifetimeMs: 0, shiftMs: 0 }, ageMs);
}

const randomGaps = (seed, meanMs) => {
  const random = new Random(seed);
  return Array.from({ length: 32 }, () => random.exponential(meanMs));
};

test.each([
  ['one gap of whole minutes', [300_040], [[299_790, 300_290]]],
  ['one gap of another length', [47_000], []],
  ['two such gaps', [47_000, 47_100], [[46_750, 47_350]]],
  [
    'a timer that skips',
    [60_000, 180_000, 60_000],
    [
      [59_750, 60_250],
      [179_750, 180_250],
    ],
  ],
  ['a loose habit', [280_000, 295_000, 310_000, 325_000], [[265_000, 340_000]]],
])('the appointments of %s', (_, gapsMs, spansMs) => {
  const { appointments } = findAppointments(gapsMs);
  expect(appointments.map(({ fromMs, toMs }) => [fromMs, toMs])).toEqual(spansMs);
});

test('few calls at random times seem to keep an appointment', () => {
  const found = Array.from({ length: 100 }, (_, seed) =>
    findAppointments(randomGaps(seed, 30_000)),
  );
  const irregular = found.flatMap(({ otherGapsMs }) => otherGapsMs);
  expect(irregular.length / 3200).toBeGreaterThan(0.85);
});

test("a timer's container waits for the rest of its period, and far longer once that is missed", () => {
  const gapsMs = Array(20).fill(300_000);
  expect(waitMsAt(gapsMs, 1000) / 299_000).toBeCloseTo(1, 1);
  expect(waitMsAt(gapsMs, 290_000) / 10_000).toBeCloseTo(1, 0);
  expect(waitMsAt(gapsMs, 301_000)).toBeGreaterThan(500_000);
});

test('a container that could be prepared again is worth less, until its start would be due', () => {
  const gapsMs = Array(20).fill(300_000);
  expect(waitMsAt(gapsMs, 100_000, 0.2) / waitMsAt(gapsMs, 100_000)).toBeCloseTo(5, -0.5);
  expect(waitMsAt(gapsMs, 299_000, 0.2)).toBe(waitMsAt(gapsMs, 299_000));
});

test('among calls at random times, the wait is about their mean gap', () => {
  for (const ageMs of [0, 10_000, 30_000]) {
    const ratio = waitMsAt(randomGaps(1, 30_000), ageMs) / 30_000;
    expect(Math.abs(Math.log2(ratio))).toBeLessThan(1.2);
  }
});
