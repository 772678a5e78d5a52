import { sharesContainers } from '../openwhisk/container-pool';
import { outlookOn, type Outlook } from '../policies/outlook';
import { Reads, type PlacementRequest } from '../policies/policy';
import type { InvokerState } from '../view/invoker-view';
import type { FeatureSet } from './feature-set';

const INVOKER_FEATURES = [
  'warm',
  'must_queue',
  'wait',
  'own_time',
  'caused_delay',
  'regret',
  'work_in_flight',
  'calls_per_core',
  'calls_above_fewest',
  'starting_calls',
  'available_cores',
  'capacity',
  'unreserved_memory',
  'evicted_share',
  'eviction_loss',
  'own_containers',
  'attracted_load',
  'busy_share',
  'sample_missing',
] as const;

const CALL_FEATURES = [
  'run_share',
  'relative_run_time',
  'threads',
  'memory',
  'calls_at_once',
  'unfamiliarity',
  'warm_share',
  'cluster_load',
  'cluster_reserved',
] as const;

const WIDTH = INVOKER_FEATURES.length + CALL_FEATURES.length;

/**
 * Times are in units of the call's own cold completion time, and amounts are for each core or
 * against the cluster's mean, so that no input depends on the cluster's size or time scale, or on
 * which function it is. docs/policies.md defines each.
 */
export const WHISKRANK_FEATURES: FeatureSet = {
  name: 'whiskrank-28',
  featureNames: [...INVOKER_FEATURES, ...CALL_FEATURES],
  reads: Reads.Work,
  extract,
};

interface Context {
  readonly request: PlacementRequest;
  readonly unitMs: number;
  readonly leastCostMs: number;
  readonly fewestCalls: number;
  readonly meanCapacity: number;
  readonly containersByAction: ReadonlyMap<string, number>;
}

function extract(request: PlacementRequest): Float32Array {
  const { action, candidates, demands } = request;
  const { runMs, startMs } = demands.of(action.name);
  const outlooks = candidates.map((invoker) => outlookOn(invoker, request));
  const context: Context = {
    request,
    unitMs: runMs.value + startMs.value,
    leastCostMs: outlooks.reduce((least, o) => Math.min(least, o.ownMs + o.causedMs), Infinity),
    fewestCalls: candidates.reduce((least, i) => Math.min(least, i.callsInFlight), Infinity),
    meanCapacity: meanOf(candidates, capacityOf),
    containersByAction: countContainers(candidates),
  };
  const ofCall = callFeatures(context, outlooks);
  const features = new Float32Array(candidates.length * WIDTH);
  candidates.forEach((invoker, index) => {
    let cursor = index * WIDTH;
    for (const value of invokerFeatures(context, invoker, outlooks[index]!))
      features[cursor++] = value;
    for (const value of ofCall) features[cursor++] = value;
  });
  return features;
}

function invokerFeatures(context: Context, invoker: InvokerState, outlook: Outlook): number[] {
  const { request, unitMs } = context;
  const { action, nowMs } = request;
  const { cores, availableCores, pace } = invoker.work;
  const time = (ms: number): number => Math.log1p(ms / unitMs);
  let workMs = 0;
  let starting = 0;
  for (const job of outlook.jobs) {
    workMs += job.startLeftMs + job.runLeftMs * job.threads;
    if (job.startLeftMs > 0) starting++;
  }
  const pool = poolFigures(context, invoker, outlook.warm);
  const sample = invoker.freshSample(nowMs);
  const isSampled = sample !== undefined && !sample.missing.includes('cpu_idle');
  return [
    outlook.warm ? 1 : 0,
    outlook.waitMs > 0 ? 1 : 0,
    time(outlook.waitMs),
    time(outlook.ownMs),
    time(outlook.causedMs),
    time(4 * (outlook.ownMs + outlook.causedMs - context.leastCostMs)),
    time((pace * workMs) / availableCores),
    Math.log1p((4 * invoker.callsInFlight) / availableCores),
    Math.log1p(invoker.callsInFlight - context.fewestCalls),
    Math.log1p(starting),
    availableCores / cores,
    Math.log(capacityOf(invoker) / context.meanCapacity),
    Math.max(-2, invoker.unreservedMb / Math.max(1, invoker.memoryMb)),
    pool.evictedMb / action.memoryMb,
    time(pool.evictionLossMs),
    Math.log1p(pool.ownContainers),
    Math.log1p((pace * pool.attractedCores) / availableCores),
    isSampled ? 1 - Math.min(1, sample.metrics.cpu_idle / (cores * sample.intervalMs)) : 0.5,
    isSampled ? 0 : 1,
  ];
}

/** What the invoker's containers are worth, and how much traffic they are likely to draw to it. */
function poolFigures(
  { request, unitMs, containersByAction }: Context,
  invoker: InvokerState,
  warm: boolean,
): Record<'evictedMb' | 'evictionLossMs' | 'ownContainers' | 'attractedCores', number> {
  const { action, demands, nowMs } = request;
  const figures = { evictedMb: 0, evictionLossMs: 0, ownContainers: 0, attractedCores: 0 };
  const victims = warm ? [] : invoker.victimsFor(action);
  for (const container of invoker.containers) {
    const { name, memoryMb } = container.action;
    const demand = demands.of(name);
    const callsPerMs = demand.callsPerMs(nowMs) / containersByAction.get(name)!;
    if (victims.includes(container)) {
      figures.evictedMb += memoryMb;
      figures.evictionLossMs += demand.startMs.value * Math.min(2, callsPerMs * unitMs);
      continue;
    }
    if (sharesContainers(container.action, action)) figures.ownContainers++;
    figures.attractedCores += Math.min(1, callsPerMs * demand.runMs.value) * demand.threads;
  }
  return figures;
}

function callFeatures({ request, unitMs }: Context, outlooks: readonly Outlook[]): number[] {
  const { action, candidates, demands, nowMs } = request;
  const demand = demands.of(action.name);
  const wantedCores = meanOf(outlooks, ({ jobs }) =>
    jobs.reduce((total, job) => total + (job.startLeftMs > 0 ? 1 : job.threads), 0),
  );
  const meanCores = meanOf(candidates, ({ work }) => work.availableCores);
  const meanMemoryMb = Math.max(
    1,
    meanOf(candidates, ({ memoryMb }) => memoryMb),
  );
  return [
    demand.runMs.value / unitMs,
    Math.log(demand.runMs.value / demands.typicalRunMs) / 2,
    Math.min(2, demand.threads / meanCores),
    Math.min(2, (4 * action.memoryMb) / meanMemoryMb),
    Math.log1p(demand.callsPerMs(nowMs) * unitMs) / 2,
    1 / (1 + demand.runMs.count),
    meanOf(outlooks, ({ warm }) => (warm ? 1 : 0)),
    Math.log1p(wantedCores / meanCores),
    Math.min(3, 1 - meanOf(candidates, ({ unreservedMb }) => unreservedMb) / meanMemoryMb),
  ];
}

function capacityOf({ work }: InvokerState): number {
  return work.availableCores / work.pace;
}

function meanOf<Item>(items: readonly Item[], valueOf: (item: Item) => number): number {
  return items.reduce((total, item) => total + valueOf(item), 0) / items.length;
}

function countContainers(invokers: readonly InvokerState[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { containers } of invokers) {
    for (const { action } of containers)
      counts.set(action.name, (counts.get(action.name) ?? 0) + 1);
  }
  return counts;
}
