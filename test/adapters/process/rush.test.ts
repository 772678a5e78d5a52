import { Rush } from '../../../adapters/process/rush';

test('only an event that has waited too long starts one, and it ends by itself', () => {
  let nowMs = 0;
  const rush = new Rush(() => nowMs);
  rush.noteLag(5);
  expect(rush.leftMs).toBe(0);
  rush.noteLag(6);
  expect(rush.leftMs).toBe(20);
  nowMs += 20;
  expect(rush.leftMs).toBe(0);
});

test('under lasting overload it is unbroken at first, and then takes a quarter of the time', () => {
  let nowMs = 0;
  const rush = new Rush(() => nowMs);
  const shareOver = (ms) => {
    let rushedMs = 0;
    for (let step = 0; step < ms; step++, nowMs++) {
      rush.noteLag(100);
      if (rush.leftMs > 0) rushedMs++;
    }
    return rushedMs / ms;
  };
  expect(shareOver(500)).toBe(1);
  shareOver(500);
  expect(shareOver(10_000)).toBeCloseTo(0.25, 2);
});
