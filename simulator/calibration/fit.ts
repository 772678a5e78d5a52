import { mean, percentile, sum } from '../../lib/statistics';
import type { Overheads } from './overheads';
import { observed, type ObservedRun, type TimedCall } from './predict';

/** The search multiplies and divides each overhead by these in turn, while that helps. */
const STEPS = [2, 1.4, 1.15, 1.05];
const MAX_SWEEPS_PER_STEP = 4;
/** The quickest calls are those that ran without contention. */
const UNDISTURBED_SHARE = 0.1;
const FIRST_GUESS_MS = { initOverheadMs: 100, runOverheadMs: 10 };
/** The mean of fewer calls than this is mostly luck, and counts for less in proportion. */
const CALLS_FOR_FULL_WEIGHT = 10;

/**
 * `dispatchMs` and `pullMs` are read off the quickest warm calls. A search would charge every call
 * with the contention of the busiest run. The others are searched for, one at a time.
 */
export async function fitOverheads(
  runs: readonly ObservedRun[],
  simulate: (run: ObservedRun, overheads: Overheads) => Promise<TimedCall[]>,
): Promise<Overheads> {
  const real = runs.map(observed);
  const errorOf = async (overheads: Overheads): Promise<number> => {
    let error = 0;
    for (const [index, run] of runs.entries())
      error += squaredError(real[index]!, await simulate(run, overheads));
    return error;
  };
  let best = firstGuess(runs, real.flat());
  let leastError = await errorOf(best);
  const names = (Object.keys(best) as (keyof Overheads)[]).filter(
    (name) => name !== 'dispatchMs' && name !== 'pullMs',
  );
  for (const step of STEPS) {
    for (
      let sweep = 0, before = Infinity;
      leastError < before && sweep < MAX_SWEEPS_PER_STEP;
      sweep++
    ) {
      before = leastError;
      for (const name of names) {
        for (const factor of [step, 1 / step]) {
          const trial = { ...best, [name]: Number((factor * best[name]!).toPrecision(3)) };
          const error = await errorOf(trial);
          if (error >= leastError) continue;
          [best, leastError] = [trial, error];
          break;
        }
      }
    }
  }
  return best;
}

/** It has only the overheads that the runs can tell anything about. */
function firstGuess(runs: readonly ObservedRun[], timed: readonly TimedCall[]): Overheads {
  const { invokers, platform } = runs[0]!.scenario;
  const pushed = runs.filter(({ scheduler }) => !('fpc' in scheduler));
  const pulled = runs.filter(({ scheduler }) => 'fpc' in scheduler);
  const classic = pushed.length > 0 ? pushed : runs;
  const dispatchMs = shortWaitMs(classic, false) || platform.dispatchMs;
  const sharedHostCores = invokers.find((group) => group.sharedHostCores)?.sharedHostCores;
  const hasResumes = timed.some(({ cold, isAfterPause }) => isAfterPause && !cold);
  const { requestMs, connectMs } = platform.fpc;
  const pullMs = Math.max(0, shortWaitMs(pulled, false) - dispatchMs) || 0;
  // A cold start that took a stem cell waited for no creation.
  const readMs =
    platform.stemCells.length === 0 && Math.max(1, shortWaitMs(classic, true) - dispatchMs);
  return {
    dispatchMs,
    createMs: readMs || mean(runs[0]!.scenario.functions.map(({ createMs }) => createMs)) || 1,
    ...FIRST_GUESS_MS,
    ...(hasResumes && { resumeMs: platform.resumeMs }),
    ...(pulled.length > 0 && { pullMs, requestMs, connectMs }),
    ...(sharedHostCores !== undefined && { removeMs: platform.removeMs, sharedHostCores }),
  };
}

/** NaN if the runs have no such call. */
function shortWaitMs(runs: readonly ObservedRun[], cold: boolean): number {
  const waitsMs = runs
    .flatMap(({ calls }) => calls)
    .filter((call) => call.cold === cold && !call.failure)
    .map(({ waitMs, heldMs }) => waitMs - heldMs);
  return Math.max(1, percentile(waitsMs, UNDISTURBED_SHARE));
}

/** Each kind of call counts apart too, and so does `/init`, or one overhead could stand in for another. */
function squaredError(real: readonly TimedCall[], simulated: readonly TimedCall[]): number {
  const ofSimulated = timesMsByKind(simulated);
  return sum(
    timesMsByKind(real).map((timesMs, kind) => {
      const weight = Math.min(1, timesMs.length / CALLS_FOR_FULL_WEIGHT);
      // NaN if either has no call of that kind.
      return weight * Math.log(mean(ofSimulated[kind]!) / mean(timesMs)) ** 2 || 0;
    }),
  );
}

function timesMsByKind(all: readonly TimedCall[]): number[][] {
  // A failed call's time is a charge, which no overhead could explain.
  const calls = all.filter(({ failure }) => !failure);
  const cold = calls.filter((call) => call.cold);
  const resumed = calls.filter((call) => !call.cold && call.isAfterPause);
  const hot = calls.filter((call) => !call.cold && !call.isAfterPause);
  return [
    ...[calls, cold, resumed, hot].map((some) => some.map(({ delayMs }) => delayMs)),
    cold.map(({ initMs }) => initMs),
  ];
}
