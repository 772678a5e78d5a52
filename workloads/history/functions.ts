import { PROFILES_VERSION, type StartingProfiles } from '../../core/view/starting-profiles';
import { mean, percentile, variance } from '../../lib/statistics';
import { MAX_DURATION_MS } from '../durations';
import { MAX_VARIATION } from '../scenario';
import type { DetailedTimeline } from '../timeline';
import { ASSUMED_CREATE_MS } from './clocks';
import type { Uncontended } from './contention';
import type { FunctionIdentity } from './history';
import { robustEstimate } from './waits';

/** For a history with no cold start at all. It is about what a small Node.js action takes. */
const ASSUMED_INIT_MS = 300;
/** No call counts as longer than this many times its function's 90th percentile. */
const OUTLIER_FACTOR = 3;
/**
 * A function's start-up time is suspect if it is this many times the usual one, and all its cold
 * starts came within `LONE_START_MS`. An incident may then have caused it.
 */
const MAX_LONE_START_RATIO = 4;
const LONE_START_MS = 60_000;
const MAX_START_VARIATION = 0.3;
const MAX_NAME_CHARACTERS = 90;

/** Its times are those of a call that is alone on one of the cluster's invokers. */
export interface ImportedFunction {
  readonly identity: FunctionIdentity;
  readonly name: string;
  readonly calls: number;
  readonly coldStarts: number;
  readonly lastCallMs: number;
  readonly busyCores: number;
  readonly runMs: number;
  readonly createMs: number;
  readonly initMs: number;
  readonly variation: number;
  readonly startVariation: number;
}

export function functionsOf(
  timeline: DetailedTimeline,
  identities: readonly FunctionIdentity[],
  alone: Uncontended,
  dispatchMs: number,
  inOverload: Uint8Array,
): ImportedFunction[] {
  const { callsOf, arrivedMs, details } = timeline;
  const coldCallsOf = callsOf.map((calls) => calls.filter((call) => details.initMs[call]));
  const createsMs = details.waitMs.map((waitMs) => waitMs - dispatchMs);
  const unqueuedOf = coldCallsOf.map((calls) => calls.filter((call) => !inOverload[call]));
  const create = startPhaseOf(timeline, unqueuedOf, createsMs, ASSUMED_CREATE_MS);
  const init = startPhaseOf(timeline, unqueuedOf, alone.initMs, ASSUMED_INIT_MS);
  const names = new Set<string>();
  return identities.map((identity, index) => {
    const calls = callsOf[index]!;
    // A call that failed may have stopped at once, or run into its time limit.
    const succeeded = calls.filter((call) => details.statusCode[call] === 0);
    const runsMs = (succeeded.length > 0 ? succeeded : calls).map((call) => alone.runMs[call]!);
    const longestMs = OUTLIER_FACTOR * percentile(runsMs, 0.9);
    const cappedMs = runsMs.map((ms) => Math.min(ms, longestMs));
    const variation = Math.min(MAX_VARIATION, Math.sqrt(variance(cappedMs)) / mean(cappedMs));
    return {
      identity,
      name: claimName(identity.action, names),
      calls: calls.length,
      coldStarts: coldCallsOf[index]!.length,
      lastCallMs: arrivedMs[calls.at(-1)!]!,
      busyCores: alone.busyCores[index]!,
      runMs: wholeMs(mean(cappedMs)),
      createMs: create.timesMs[index]!,
      initMs: init.timesMs[index]!,
      variation: Number(variation.toFixed(2)),
      startVariation: init.variation,
    };
  });
}

/**
 * One profile for each action, taken from its latest version and from the caller with the most
 * calls.
 */
export function profilesOf(functions: readonly ImportedFunction[]): StartingProfiles {
  const byAction = new Map<string, ImportedFunction>();
  // The busiest come first.
  for (const one of functions) {
    const known = byAction.get(one.identity.action);
    const isNewer =
      known && known.identity.version !== one.identity.version && one.lastCallMs > known.lastCallMs;
    if (!known || isNewer) byAction.set(one.identity.action, one);
  }
  return {
    version: PROFILES_VERSION,
    functions: [...byAction].map(([action, { runMs, calls, createMs, initMs, coldStarts }]) => {
      return { action, runMs, runCalls: calls, startMs: createMs + initMs, startCalls: coldStarts };
    }),
  };
}

export function wholeMs(ms: number): number {
  return Math.min(MAX_DURATION_MS, Math.max(1, Math.round(ms)));
}

/**
 * Estimates each function's time for one phase of a cold start. A function that never started cold,
 * or did so only during overload or an incident, gets the time that is usual over all functions.
 */
function startPhaseOf(
  timeline: DetailedTimeline,
  coldCallsOf: readonly (readonly number[])[],
  valuesMs: Float32Array,
  assumedMs: number,
): { timesMs: number[]; variation: number } {
  const { arrivedMs } = timeline;
  const pooledMs = robustEstimate(timeline, coldCallsOf.flat(), valuesMs);
  const usualMs = wholeMs(Number.isNaN(pooledMs) ? assumedMs : pooledMs);
  const timesMs = coldCallsOf.map((calls) => {
    if (calls.length === 0) return usualMs;
    const ownMs = wholeMs(robustEstimate(timeline, calls, valuesMs));
    const isLone = arrivedMs[calls.at(-1)!]! - arrivedMs[calls[0]!]! < LONE_START_MS;
    const isDoubtful = ownMs > MAX_LONE_START_RATIO * usualMs && calls.some(hasSlowNeighbours);
    return isLone && isDoubtful ? usualMs : ownMs;
  });
  const ratios = coldCallsOf.flatMap((calls, index) =>
    calls.map((call) => Math.max(1, valuesMs[call]!) / timesMs[index]!),
  );
  // For a log-normal time, the lower quartile is 0.67 standard deviations below the median.
  const spread = Math.log(percentile(ratios, 0.5) / percentile(ratios, 0.25)) / 0.67 || 0;
  return { timesMs, variation: Number(Math.min(MAX_START_VARIATION, spread).toFixed(2)) };

  /**
   * An incident also slows the calls of other functions, which a function that is slow by itself
   * does not.
   */
  function hasSlowNeighbours(call: number): boolean {
    const { functionIndex, details } = timeline;
    return [-2, -1, 1, 2].some(
      (offset) =>
        functionIndex[call + offset] !== functionIndex[call] &&
        details.waitMs[call + offset]! > MAX_LONE_START_RATIO * usualMs,
    );
  }
}

/**
 * Makes a unique name for the function. A scenario allows fewer characters than OpenWhisk does,
 * which also keeps a spreadsheet from reading a name as a formula.
 */
function claimName(action: string, taken: Set<string>): string {
  const stem = action
    .replaceAll('/', '.')
    .replace(/^\W|[^\w.-]/g, '_')
    .slice(0, MAX_NAME_CHARACTERS);
  let name = stem;
  for (let twin = 2; taken.has(name); twin++) name = `${stem}-${twin}`;
  taken.add(name);
  return name;
}
