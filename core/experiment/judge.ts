import {
  isModelWindow,
  LEFT_OUT_SHARE,
  MAX_WINDOWS,
  type Tally,
  type WindowCounts,
} from '../protocol/experiment';
import {
  CONFIDENCE,
  pooledMean,
  relativeDifferenceInterval,
  type EpisodeTotal,
  type Interval,
} from '../../lib/intervals';

/** Two whole rounds of stock, model, model, stock. Fewer say too little about the spread. */
export const MIN_PAIRS = 4;
/** A completed call may wait 6 s for its timing record, and then 1 s to be written. */
const TALLY_DELAY_MS = 7000;

export interface ArmResult {
  readonly calls: number;
  readonly meanFctMs: number | null;
  readonly timedCalls: number;
  readonly coldStarts: number;
  readonly failures: number;
}

export interface ExperimentResult {
  readonly v: 1;
  readonly sinceMs: number;
  readonly windowMs: number;
  readonly leftOutShare: number;
  readonly confidence: number;
  readonly pairs: number;
  /** Finished, but left out because one window or both had no calls. */
  readonly emptyPairs: number;
  readonly full: boolean;
  readonly stock: ArmResult;
  readonly model: ArmResult;
  /** Of the calls in the model's windows, those that OpenWhisk placed after all. */
  readonly fallbackShare: number | null;
  /** The model's mean / stock's - 1. */
  readonly difference: number | null;
  readonly interval: Interval | null;
  readonly verdict: 'too-few-pairs' | 'inconclusive' | 'model-faster' | 'model-slower';
}

/** `nowMs` is on Redis's clock. */
export function judgeExperiment(tally: Tally, nowMs: number): ExperimentResult {
  const finishedPairs = finishedWindows(tally, nowMs) / 2;
  const stock: WindowCounts[] = [];
  const model: WindowCounts[] = [];
  for (let window = 0; window < 2 * finishedPairs; window += 2) {
    const [first, second] = [tally.windows.get(window), tally.windows.get(window + 1)];
    if (!first?.calls || !second?.calls) continue;
    stock.push(isModelWindow(window) ? second : first);
    model.push(isModelWindow(window) ? first : second);
  }
  const pairs = stock.length;
  const interval =
    pairs >= MIN_PAIRS ? relativeDifferenceInterval(fctTotals(model), fctTotals(stock)) : null;
  return {
    v: 1,
    sinceMs: tally.sinceMs,
    windowMs: tally.windowMs,
    leftOutShare: LEFT_OUT_SHARE,
    confidence: CONFIDENCE,
    pairs,
    emptyPairs: finishedPairs - pairs,
    full: tally.lastWindow >= MAX_WINDOWS,
    stock: armOf(stock),
    model: armOf(model),
    fallbackShare: pairs > 0 ? total(model, 'fallbacks') / total(model, 'calls') : null,
    difference: pairs > 0 ? pooledMean(fctTotals(model)) / pooledMean(fctTotals(stock)) - 1 : null,
    interval,
    verdict: verdictOf(interval),
  };
}

/**
 * The last window with calls never counts, since a change of mode may have cut it short. Nor does
 * one whose slow calls may still be running: it would look faster than it was. The count is even,
 * because windows are compared in pairs.
 */
export function finishedWindows(tally: Tally, nowMs: number): number {
  const talliedUntilMs = nowMs - tally.longestFctMs - TALLY_DELAY_MS;
  const byClock = Math.floor((talliedUntilMs - tally.sinceMs) / tally.windowMs);
  return 2 * Math.floor(Math.max(0, Math.min(byClock, tally.lastWindow, MAX_WINDOWS)) / 2);
}

function total(windows: readonly WindowCounts[], name: keyof WindowCounts): number {
  return windows.reduce((sum, counts) => sum + counts[name], 0);
}

function fctTotals(windows: readonly WindowCounts[]): EpisodeTotal[] {
  return windows.map(({ calls, totalFctMs }) => ({ calls, total: totalFctMs }));
}

function armOf(windows: readonly WindowCounts[]): ArmResult {
  return {
    calls: total(windows, 'calls'),
    meanFctMs: windows.length > 0 ? pooledMean(fctTotals(windows)) : null,
    timedCalls: total(windows, 'timedCalls'),
    coldStarts: total(windows, 'coldStarts'),
    failures: total(windows, 'failures'),
  };
}

function verdictOf(interval: Interval | null): ExperimentResult['verdict'] {
  if (!interval) return 'too-few-pairs';
  if (interval.high < 0) return 'model-faster';
  return interval.low > 0 ? 'model-slower' : 'inconclusive';
}
