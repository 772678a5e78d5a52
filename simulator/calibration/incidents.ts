import { mean, percentile, sum } from '../../lib/statistics';
import type { Scenario } from '../../workloads/scenario';
import { callsIn, windowsOf, type DetailedTimeline, type Span } from '../../workloads/timeline';
import { piecesOf, recordedTimes, StockReplay, type CallTimes } from './stock-replay';

const STRETCH_MS = 5000;
const CALLS_PER_REPLAY = 50_000;
/**
 * A stretch is disturbed if its calls waited this much longer than the replay's, on both counts.
 */
const MIN_EXCESS_MS = 500;
const MIN_WAIT_RATIO = 4;
/** More than this share of the calls is no incident, but a scenario that does not fit. */
const MAX_SHARE_OF_CALLS = 0.2;
const FIT_ROUNDS = 5;
/** Delays feed on themselves through queues, so each round makes only part of its correction. */
const DAMPING = 0.7;

/**
 * The stretches in which calls waited far longer than their load explains, such as a host's stall.
 */
export async function findIncidents(
  scenario: Scenario,
  timeline: DetailedTimeline,
): Promise<Span[]> {
  const { waitMs } = timeline.details;
  const replay = new StockReplay(scenario, timeline);
  const replayedMs = new Float32Array(waitMs.length);
  for (const piece of piecesOf({ first: 0, end: waitMs.length }, CALLS_PER_REPLAY)) {
    for (const times of await replay.play(piece)) replayedMs[times.call] = times.waitMs;
  }
  const { dispatchMs } = scenario.platform;
  const coldWaitMs = percentile(
    waitMs.filter((_, call) => timeline.details.initMs[call]),
    0.1,
  );
  const disturbed = windowsOf(timeline, STRETCH_MS).filter(({ first, end }) => {
    // A cold start that the replay merely missed is no incident.
    const explainedMs = mean(
      callsIn({ first, end }).map((call) =>
        Math.max(replayedMs[call]!, timeline.details.initMs[call] ? coldWaitMs : dispatchMs),
      ),
    );
    const recordedMs = mean(waitMs.subarray(first, end));
    return recordedMs > Math.max(explainedMs + MIN_EXCESS_MS, MIN_WAIT_RATIO * explainedMs);
  });
  const calls = sum(disturbed.map(({ first, end }) => end - first));
  return calls > MAX_SHARE_OF_CALLS * waitMs.length ? [] : disturbed;
}

/**
 * Gives the calls of each stretch the delays with which their replay waits as they did. Every
 * policy then meets the same incident. They are written into the timeline's details.
 */
export async function fitIncidents(
  scenario: Scenario,
  timeline: DetailedTimeline,
  stretches: readonly Span[],
): Promise<void> {
  const { delayMs, createDelayMs } = timeline.details;
  const replay = new StockReplay(scenario, timeline);
  const pieces = joinedSpans(stretches).flatMap((span) => piecesOf(span, CALLS_PER_REPLAY));
  for (let round = 0; round < FIT_ROUNDS; round++) {
    const replayed = new Map<number, CallTimes>();
    for (const piece of pieces) {
      for (const times of await replay.play(piece, round)) replayed.set(times.call, times);
    }
    for (const { first, end } of stretches) {
      const calls = callsIn({ first, end });
      const recorded = calls.map((call) => recordedTimes(timeline, call));
      const played = calls.map((call) => replayed.get(call)!);
      const shortfallMs = (isWanted: (times: CallTimes) => boolean): number =>
        meanWaitMs(recorded.filter(isWanted)) - meanWaitMs(played.filter(isWanted));
      // Either is NaN if one side has no such call.
      const ofColdMs =
        shortfallMs(({ initMs }) => initMs > 0) - shortfallMs(({ initMs }) => !initMs);
      const adjusted = (delays: Float32Array, byMs: number): number =>
        Math.max(0, Math.round(delays[first]! + DAMPING * byMs)) - delays[first]!;
      const createStepMs = adjusted(createDelayMs, ofColdMs || 0);
      const coldShare = played.filter(({ initMs }) => initMs > 0).length / calls.length;
      const stepMs = adjusted(
        delayMs,
        shortfallMs(() => true) - (coldShare * createStepMs) / DAMPING,
      );
      createDelayMs.fill(createDelayMs[first]! + createStepMs, first, end);
      delayMs.fill(delayMs[first]! + stepMs, first, end);
    }
  }
}

/** Joins spans with at most `maxGap` calls between them. */
function joinedSpans(spans: readonly Span[], maxGap = 3000): Span[] {
  const joined: Span[] = [];
  for (const { first, end } of spans) {
    const isNear = joined.length > 0 && first - joined.at(-1)!.end <= maxGap;
    joined.push({ first: isNear ? joined.pop()!.first : first, end });
  }
  return joined;
}

function meanWaitMs(calls: readonly CallTimes[]): number {
  return mean(calls.map(({ waitMs }) => waitMs));
}
