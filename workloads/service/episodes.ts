import { InputError } from '../../lib/input-error';
import { sum } from '../../lib/statistics';
import type { Notify } from '../traces/layout';
import type { Stretch } from './arrivals';
import { MAX_CALLS_PER_MINUTE } from './settings';

export interface Timing {
  readonly warmUpMinutes: number;
  readonly countedMinutes: number;
}

export interface Episodes extends Timing {
  /** Each begins with its warm-up. No minute is counted in two of them. */
  readonly stretches: readonly (Stretch & { readonly countedCalls: number })[];
}

/** Cuts the trace, whose calls in each minute are given, into the stretches that have calls. */
export function episodesOf(calls: Float64Array, wanted: Timing, notify: Notify): Episodes {
  const { warmUpMinutes, countedMinutes } = fitted(wanted, calls.length, notify);
  const minutes = warmUpMinutes + countedMinutes;
  const maxCalls = calls.reduce((most, count) => Math.max(most, count), 0);
  if (maxCalls > MAX_CALLS_PER_MINUTE) {
    throw new InputError(
      `a minute has ${maxCalls} calls, but may have at most ${MAX_CALLS_PER_MINUTE}; ` +
        'lower service.maxCallsPerMinute',
    );
  }
  const length = Math.floor((calls.length - warmUpMinutes) / countedMinutes);
  const stretches = Array.from({ length }, (_, index) => {
    const firstMinute = index * countedMinutes;
    const countedCalls = sum(calls.subarray(firstMinute + warmUpMinutes, firstMinute + minutes));
    return { firstMinute, minutes, maxCalls, countedCalls };
  }).filter(({ countedCalls }) => countedCalls > 0);
  if (stretches.length === 0) {
    throw new InputError(
      `no call comes in a whole window of ${countedMinutes} min after the warm-up of ` +
        `${warmUpMinutes} min; lower warmUpMs or service.minutes`,
    );
  }
  return { warmUpMinutes, countedMinutes, stretches };
}

/** A short trace is played once, and the warm-up keeps its share of it. */
function fitted(wanted: Timing, traceMinutes: number, notify: Notify): Timing {
  const wantedMinutes = wanted.warmUpMinutes + wanted.countedMinutes;
  if (wantedMinutes <= traceMinutes) return wanted;
  const warmUpMinutes = Math.floor((traceMinutes * wanted.warmUpMinutes) / wantedMinutes);
  const countedMinutes = traceMinutes - warmUpMinutes;
  notify(
    `the trace has only ${traceMinutes} of the ${wantedMinutes} min wanted, so the warm-up is ` +
      `${warmUpMinutes} min and ${countedMinutes} min are counted`,
  );
  return { warmUpMinutes, countedMinutes };
}
