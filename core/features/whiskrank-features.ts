import type { FeatureSet } from '../policies/feature-set';
import { estimatePlacement, type PlacementEstimate } from '../policies/placement-estimate';
import type { PlacementRequest } from '../policies/policy';
import { estimateWarmWait } from '../policies/warm-wait';
import type { InvokerState } from '../view/invoker-state';
import { Reads } from '../view/reads';
import { LOOKAHEAD_FEATURES, writeLookaheadFeatures } from './lookahead-features';
import { poolFiguresOf } from './pool-figures';
import { squash } from './squash';

const INVOKER_FEATURES = [
  'warm',
  'must_queue',
  'wait',
  'own_time',
  'caused_delay',
  'regret',
  'work_in_flight',
  'time_to_empty',
  'calls_per_core',
  'calls_above_fewest',
  'starting_calls',
  'wanted_cores',
  'own_share',
  'outside_load',
  'capacity',
  'speed',
  'unreserved_memory',
  'evicted_share',
  'eviction_loss',
  'own_containers',
  'attracted_calls',
  'attracted_load',
  'neighbours_run_time',
  'busy_share',
  'sample_missing',
] as const;

const CALL_FEATURES = [
  'run_share',
  'relative_run_time',
  'threads',
  'memory',
  'calls_at_once',
  'container_use',
  'unfamiliarity',
  'any_warm',
  'least_cost',
  'cluster_load',
  'cluster_reserved',
] as const;

const HOLD_FEATURES = [
  'may_hold',
  'held_share',
  'hold_left',
  'first_turn',
  'last_turn',
  'held_own',
  'held_shorter',
  'held_all',
] as const;

const PRESENT_FEATURES = [...INVOKER_FEATURES, ...CALL_FEATURES, ...HOLD_FEATURES];
const FEATURE_NAMES = [...PRESENT_FEATURES, ...LOOKAHEAD_FEATURES];
/**
 * A wait for a warm container is capped at this many times the call's own time. A longer one counts
 * like none being there.
 */
const LATEST_TURN = 8;

/**
 * Times are in units of the call's own cold completion time, and amounts are for each core or
 * against the cluster's mean, so that no input depends on the cluster's size or time scale, or on
 * which function it is. docs/formats.md defines each.
 */
export const WHISKRANK_FEATURES = firstFeatures(FEATURE_NAMES.length);
/** Without those that look ahead. */
export const WHISKRANK_44_FEATURES = firstFeatures(PRESENT_FEATURES.length);

function firstFeatures(width: number): FeatureSet {
  return {
    name: `whiskrank-${width}`,
    featureNames: FEATURE_NAMES.slice(0, width),
    reads: Reads.Work,
    maxCandidates: 16,
    prefersHome: true,
    extract: (request) => extract(request, width),
  };
}

/** What every row is measured against. */
interface Context {
  readonly request: PlacementRequest;
  readonly unitMs: number;
  leastCostMs: number;
  fewestCalls: number;
  anyWarm: boolean;
  /** Means over the cluster. */
  cores: number;
  capacity: number;
  logPace: number;
  wantedCores: number;
  memoryMb: number;
  unreservedMb: number;
}

function extract(request: PlacementRequest, width: number): Float32Array {
  const { candidates } = request;
  const estimates: PlacementEstimate[] = [];
  for (const invoker of candidates) estimates.push(estimatePlacement(invoker, request));
  const context = contextOf(request, estimates);
  const features = new Float32Array(candidates.length * width);
  // The columns after the invoker's own are the same in every row, so they are worked out once.
  const shared = INVOKER_FEATURES.length;
  writeCallFeatures(context, features, shared);
  writeHoldFeatures(context, features, shared + CALL_FEATURES.length);
  for (let index = 0; index < candidates.length; index++) {
    const row = index * width;
    writeInvokerFeatures(context, candidates[index]!, estimates[index]!, features, row);
    for (let at = shared; at < PRESENT_FEATURES.length; at++) features[row + at] = features[at]!;
  }
  if (width > PRESENT_FEATURES.length) {
    writeLookaheadFeatures(request, estimates, features, PRESENT_FEATURES.length);
  }
  return features;
}

function contextOf(request: PlacementRequest, estimates: readonly PlacementEstimate[]): Context {
  const { demand, candidates, peers, nowMs } = request;
  const context = {
    request,
    unitMs: demand.runMs.value + demand.startMs.value,
    leastCostMs: Infinity,
    fewestCalls: Infinity,
    anyWarm: false,
    cores: 0,
    capacity: 0,
    logPace: 0,
    wantedCores: 0,
    memoryMb: 0,
    unreservedMb: 0,
  };
  for (const { ownMs, causedMs, warm } of estimates) {
    context.leastCostMs = Math.min(context.leastCostMs, ownMs + causedMs);
    context.anyWarm ||= warm;
  }
  for (const { callsInFlight } of candidates) {
    context.fewestCalls = Math.min(context.fewestCalls, callsInFlight);
  }
  const share = 1 / peers.length;
  for (const invoker of peers) {
    const { cores, pace, wantedCores, outsideThreads } = invoker.forecastAt(nowMs);
    context.cores += share * cores;
    context.capacity += (share * cores) / pace;
    context.logPace += share * Math.log(pace);
    context.wantedCores += share * (wantedCores + outsideThreads);
    context.memoryMb += share * Math.max(1, invoker.memoryMb);
    context.unreservedMb += share * invoker.unreservedMb;
  }
  return context;
}

function writeInvokerFeatures(
  context: Context,
  invoker: InvokerState,
  estimate: PlacementEstimate,
  row: Float32Array,
  at: number,
): void {
  const { request, unitMs } = context;
  const { forecast, ownMs, causedMs } = estimate;
  const { cores, pace } = forecast;
  const { outsideThreads, busyShare } = invoker.work.host;
  const pool = poolFiguresOf(invoker, request, estimate.warm, unitMs);
  const isSampled = invoker.freshSample(request.nowMs) !== undefined && !Number.isNaN(busyShare);
  row[at++] = estimate.warm ? 1 : 0;
  row[at++] = estimate.mustQueue ? 1 : 0;
  row[at++] = squash(estimate.waitMs / unitMs);
  row[at++] = squash((2 * ownMs) / unitMs);
  row[at++] = squash((2 * causedMs) / unitMs);
  row[at++] = squash((4 * (ownMs + causedMs - context.leastCostMs)) / unitMs);
  row[at++] = squash(forecast.workCoreMs / cores / unitMs);
  row[at++] = squash(forecast.lastMs / unitMs);
  row[at++] = squash((4 * invoker.callsInFlight) / cores);
  row[at++] = squash(invoker.callsInFlight - context.fewestCalls);
  row[at++] = squash(forecast.startingCalls);
  row[at++] = squash(forecast.wantedCores / cores);
  row[at++] = estimate.ownShare;
  row[at++] = Math.min(2, outsideThreads / cores);
  row[at++] = Math.log(cores / pace / context.capacity);
  row[at++] = context.logPace - Math.log(pace);
  row[at++] = Math.max(-2, invoker.unreservedMb / Math.max(1, invoker.memoryMb));
  row[at++] = pool.evictedMb / request.action.memoryMb;
  row[at++] = squash((4 * pool.evictionLossMs) / unitMs);
  row[at++] = squash(pool.ownContainers);
  row[at++] = squash(pool.attractedCallsPerMs * unitMs);
  row[at++] = squash((pace * pool.attractedCores) / cores);
  row[at++] = pool.relativeRunTime;
  row[at++] = isSampled ? busyShare : 0.5;
  row[at] = isSampled ? 0 : 1;
}

function writeCallFeatures(context: Context, row: Float32Array, at: number): void {
  const { action, demand, demands, nowMs } = context.request;
  const runMs = demand.runMs.value;
  const callsPerMs = demand.callsPerMs(nowMs);
  row[at++] = runMs / context.unitMs;
  row[at++] = Math.log(runMs / demands.typicalRunMs) / 2;
  row[at++] = Math.min(2, demand.threads / context.cores);
  row[at++] = Math.min(2, (4 * action.memoryMb) / context.memoryMb);
  row[at++] = squash(callsPerMs * context.unitMs) / 2;
  row[at++] = squash((2 * callsPerMs * runMs) / (1 + demand.containers));
  row[at++] = 1 / (1 + demand.runMs.count);
  row[at++] = context.anyWarm ? 1 : 0;
  row[at++] = squash(context.leastCostMs / context.unitMs);
  row[at++] = squash(context.wantedCores / context.cores);
  row[at] = Math.min(3, 1 - context.unreservedMb / context.memoryMb);
}

function writeHoldFeatures({ request, unitMs }: Context, row: Float32Array, at: number): void {
  const { holding, usableCount } = request;
  if (!holding) return;
  const { firstMs, lastMs } = estimateWarmWait(request);
  row[at++] = 1;
  row[at++] = holding.heldMs / (holding.heldMs + holding.leftMs);
  row[at++] = squash(holding.leftMs / unitMs);
  row[at++] = squash(2 * Math.min(LATEST_TURN, firstMs / unitMs));
  row[at++] = squash(2 * Math.min(LATEST_TURN, lastMs / unitMs));
  row[at++] = squash(holding.ownCalls - 1);
  row[at++] = squash((4 * holding.shorterCalls) / usableCount);
  row[at] = squash((2 * (holding.allCalls - 1)) / usableCount);
}
