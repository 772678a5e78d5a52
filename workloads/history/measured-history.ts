import { mean } from '../../lib/statistics';
import { timelineOf, type DetailedTimeline } from '../timeline';
import { alignClocks, type Clocks } from './clocks';
import { withoutContention } from './contention';
import { functionsOf, type ImportedFunction } from './functions';
import type { FunctionHistory, FunctionIdentity } from './history';
import { stockPlacements, type Cluster } from './placements';
import { warmWaitsOf, type WarmWaits } from './waits';

/** A history whose times have all been corrected to the controller's clock. */
export interface AlignedHistory extends Clocks {
  readonly identities: readonly FunctionIdentity[];
  readonly timeline: DetailedTimeline;
  /** The time of the timeline's first call. */
  readonly originMs: number;
}

/** What can be read off the records, given the cluster that they came from. */
export interface MeasuredHistory extends WarmWaits {
  readonly cluster: Cluster;
  readonly timeline: DetailedTimeline;
  readonly overloadShare: number;
  readonly clocksKnown: boolean;
  readonly functions: readonly ImportedFunction[];
}

export function alignHistory(histories: readonly FunctionHistory[]): AlignedHistory {
  const clocks = alignClocks(histories);
  const timeline = timelineOf(histories, true);
  const { arrivedMs } = timeline;
  const originMs = arrivedMs[0]!;
  arrivedMs.forEach((atMs, call) => (arrivedMs[call] = atMs - originMs));
  return { identities: histories.map((own) => own.identity), timeline, originMs, ...clocks };
}

/** `threads`, if given, holds for every function. */
export function measureHistory(
  { identities, timeline, clocksKnown }: AlignedHistory,
  cluster: Cluster,
  threads?: number,
): MeasuredHistory {
  const placements = stockPlacements(timeline, identities, cluster);
  const { inOverload } = placements;
  const waits = warmWaitsOf(timeline, inOverload);
  const alone = withoutContention(timeline, identities, cluster, placements, threads);
  const functions = functionsOf(timeline, identities, alone, waits.dispatchMs, inOverload);
  const runFactor = alone.runMs.map(
    (ms, call) => ms / functions[timeline.functionIndex[call]!]!.runMs,
  );
  const zeros = (): Float32Array => new Float32Array(runFactor.length);
  const details = { ...timeline.details, runFactor, delayMs: zeros(), createDelayMs: zeros() };
  return {
    ...waits,
    cluster,
    functions,
    clocksKnown,
    overloadShare: mean(inOverload),
    timeline: { ...timeline, details },
  };
}
