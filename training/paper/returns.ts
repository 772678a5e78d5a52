import type { CallResult } from '../../core/episodes/call-result';

/**
 * FaaSRank's reward (its equation 8) is minus the call-seconds in flight between one decision and
 * the next, undiscounted. This sums it from each decision to the end of the episode, so the first
 * return is minus the total completion time. `decisionTimesMs` is in ascending order.
 */
export function returnsInSeconds(
  decisionTimesMs: readonly number[],
  calls: readonly CallResult[],
): Float64Array {
  const changes = calls
    .flatMap(({ arrivedMs, fctMs }) => [
      { atMs: arrivedMs, inFlight: 1 },
      { atMs: arrivedMs + fctMs, inFlight: -1 },
    ])
    .sort((a, b) => a.atMs - b.atMs);
  const returns = new Float64Array(decisionTimesMs.length);
  let cursorMs = changes.at(-1)?.atMs ?? 0;
  let inFlight = 0;
  let laterCallMs = 0;
  const rewindTo = (atMs: number): void => {
    laterCallMs += inFlight * (cursorMs - atMs);
    cursorMs = atMs;
  };
  for (let index = returns.length - 1; index >= 0; index--) {
    const atMs = decisionTimesMs[index]!;
    while (changes.length > 0 && changes.at(-1)!.atMs > atMs) {
      const change = changes.pop()!;
      rewindTo(change.atMs);
      inFlight -= change.inFlight;
    }
    rewindTo(atMs);
    returns[index] = -laterCallMs / 1000;
  }
  return returns;
}
