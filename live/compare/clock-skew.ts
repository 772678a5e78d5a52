import { percentile } from '../../lib/statistics';
import type { OutcomeRecord } from '../../core/protocol/trajectory-format';

/** An ack takes some tens of milliseconds, and more on a busy host. */
const TOLERATED_MS = 250;
const MIN_CALLS = 3;

/**
 * An invoker's `waitTime` spans its clock and the controller's, while the agent times the same call
 * on one clock. This gives a warning for each invoker where the two disagree.
 */
export function clockWarnings(
  outcomes: Iterable<OutcomeRecord>,
): [invoker: number, warning: string][] {
  const byInvoker = new Map<number, { waitMs: number; excessMs: number }[]>();
  for (const { invoker, timing, waitedMs, placedAtMs, completedAtMs } of outcomes) {
    if (!timing) continue;
    const { waitMs, initMs, runMs } = timing;
    const excessMs = waitMs + initMs + runMs - (waitedMs + completedAtMs - placedAtMs);
    if (!byInvoker.has(invoker)) byInvoker.set(invoker, []);
    byInvoker.get(invoker)!.push({ waitMs, excessMs });
  }
  return [...byInvoker].flatMap(([invoker, calls]): [number, string][] => {
    const excessMs = percentile(
      calls.map((call) => call.excessMs),
      0.5,
    );
    // No real wait is 0, and the agent cuts a negative one off there.
    const isBehind = calls.filter(({ waitMs }) => waitMs === 0).length >= MIN_CALLS;
    if (calls.length < MIN_CALLS || (Math.abs(excessMs) <= TOLERATED_MS && !isBehind)) return [];
    const how = excessMs > 0 && !isBehind ? `about ${Math.round(excessMs)} ms ahead of` : 'behind';
    return [
      [invoker, `invoker ${invoker}'s clock seems ${how} the controller's, which skews times`],
    ];
  });
}
