import * as fc from 'fast-check';
import { WindowPool } from '../../workloads/window-pool';

function keptOf(counts: readonly number[], capacity: number): number[] {
  const pool = new WindowPool({ minutes: 1, maxCalls: 50 }, capacity);
  for (const calls of counts) pool.offer(calls, () => ({ callsByMinute: Uint32Array.of(calls) }));
  return pool.windows().map((window) => window.calls);
}

test('keeps distinct windows up to its capacity, whatever their order and repetition', () => {
  const counts = fc.array(fc.nat(60), { maxLength: 200, size: 'max' });
  fc.assert(
    fc.property(counts, fc.integer({ min: 1, max: 20 }), (offered, capacity) => {
      const usable = [...new Set(offered)].filter((calls) => calls > 0 && calls <= 50);
      const kept = keptOf(offered, capacity);
      expect(new Set(kept).size).toBe(Math.min(capacity, usable.length));
      expect(kept).toEqual(keptOf(usable.reverse(), capacity));
    }),
    { seed: 1, numRuns: 50 },
  );
});
