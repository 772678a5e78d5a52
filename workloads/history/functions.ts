import { mean, percentile, variance } from '../../core/statistics';
import { PROFILES_VERSION, type StartingProfiles } from '../../core/view/starting-profiles';
import { MAX_DURATION_MS, MAX_VARIATION } from '../scenario';
import type { FunctionSpec } from '../workload';
import type { ActionHistory } from './history';

/** Queueing is the scheduler's doing and not the function's, so a wait is taken from the low end. */
const UNQUEUED_SHARE = 0.25;
/** About those of a small Node.js action, for a history with no cold start at all. */
const ASSUMED_START = { createMs: 650, initMs: 300 };
const MAX_NAME_CHARACTERS = 90;

export interface ImportedFunction {
  readonly history: ActionHistory;
  readonly spec: FunctionSpec;
  readonly coldStarts: number;
}

export interface ImportedFunctions {
  readonly functions: readonly ImportedFunction[];
  /** What a warm call waits when it does not queue; undefined if none was warm. */
  readonly dispatchMs: number | undefined;
}

/** One that never started cold gets the median start-up of those that did. */
export function functionsOf(
  histories: readonly ActionHistory[],
  threads: number,
): ImportedFunctions {
  const warmWaitsMs = histories.flatMap(({ waitMs, initMs }) =>
    waitMs.filter((_, i) => !initMs[i]),
  );
  const dispatchMs = warmWaitsMs.length > 0 ? percentile(warmWaitsMs, UNQUEUED_SHARE) : undefined;
  const starts = histories.map((history) => startOf(history, dispatchMs ?? 0));
  const known = starts.filter((start) => start !== undefined);
  const typical = (phase: keyof typeof ASSUMED_START): number =>
    known.length > 0
      ? percentile(
          known.map((start) => start[phase]),
          0.5,
        )
      : ASSUMED_START[phase];
  const fallback = { createMs: typical('createMs'), initMs: typical('initMs'), coldStarts: 0 };
  const names = new Set<string>();
  const functions = histories.map((history, index) => {
    const { createMs, initMs, coldStarts } = starts[index] ?? fallback;
    const runMs = mean(history.runMs);
    const variation = Math.min(MAX_VARIATION, Math.sqrt(variance(history.runMs)) / runMs);
    const spec = {
      name: claimName(history.action, names),
      memoryMb: Math.max(128, Math.ceil(history.memoryMb)),
      runMs: wholeMs(runMs),
      createMs: wholeMs(createMs),
      initMs: wholeMs(initMs),
      threads,
      variation: Number(variation.toFixed(2)),
    };
    return { history, spec, coldStarts };
  });
  return { functions, dispatchMs };
}

export function profilesOf(functions: readonly ImportedFunction[]): StartingProfiles {
  return {
    version: PROFILES_VERSION,
    functions: functions.map(({ history, spec, coldStarts }) => ({
      action: history.action,
      runMs: spec.runMs,
      runCalls: history.runMs.length,
      startMs: spec.createMs + spec.initMs,
      startCalls: coldStarts,
    })),
  };
}

function startOf(
  { waitMs, initMs }: ActionHistory,
  dispatchMs: number,
): { createMs: number; initMs: number; coldStarts: number } | undefined {
  const coldWaitsMs = waitMs.filter((_, call) => initMs[call]);
  if (coldWaitsMs.length === 0) return undefined;
  return {
    createMs: percentile(coldWaitsMs, UNQUEUED_SHARE) - dispatchMs,
    initMs: mean(initMs.filter((ms) => ms > 0)),
    coldStarts: coldWaitsMs.length,
  };
}

function wholeMs(ms: number): number {
  return Math.min(MAX_DURATION_MS, Math.max(1, Math.round(ms)));
}

/** A scenario's names are narrower than OpenWhisk's, which also keeps them text in a spreadsheet. */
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
