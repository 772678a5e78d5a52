import { squash } from '../features/squash';
import type { FeatureSet } from '../policies/feature-set';
import type { PlacementRequest } from '../policies/policy';
import type { InvokerState } from '../view/invoker-state';
import { Reads } from '../view/reads';
import { timeLeftMs, energyJoulesOn, estimateDeadlines, type DeadlineEstimate } from './estimates';

const INVOKER_FEATURES = [
  'cold_chance',
  'must_queue',
  'late',
  'slack',
  'regret',
  'caused_delay',
  'endangered_calls',
  'calls_per_slot',
  'wanted_cores',
  'run_time',
  'start_time',
  'energy',
  'energy_in_time',
  'energy_saving',
  'has_container',
  'eviction_loss',
  'node_in_use',
] as const;

const CALL_FEATURES = [
  'has_deadline',
  'all_late',
  'in_time_choices',
  'any_warm',
  'starting_replicas',
  'run_share',
  'calls_during_start',
  'container_use',
  'cluster_reserved',
  'unfamiliarity',
] as const;

const FEATURE_NAMES = [...INVOKER_FEATURES, ...CALL_FEATURES];
const WIDTH = FEATURE_NAMES.length;
/** As long as OpenWhisk keeps an idle container. */
const NODE_IN_USE_MS = 600_000;
const MAX_LOG_RATIO = 3;

/** For deadlines, energy and nodes. Every input is a ratio; docs/formats.md defines each. */
export const DEADLINE_FEATURES: FeatureSet = {
  name: `deadline-${WIDTH}`,
  featureNames: FEATURE_NAMES,
  reads: Reads.Work,
  maxCandidates: 16,
  extract,
};

interface Choice extends DeadlineEstimate {
  readonly invoker: InvokerState;
  readonly joules: number;
}

/** What every row is measured against. The energies are infinite where no choice has one. */
interface Context {
  readonly request: PlacementRequest;
  readonly leftMs: number;
  leastMs: number;
  leastJoules: number;
  leastJoulesInTime: number;
  /** Of the invokers that have, or are starting, a container of the function. */
  leastJoulesOfHosts: number;
  inTimeChoices: number;
  startingReplicas: number;
  anyWarm: boolean;
}

function extract(request: PlacementRequest): Float32Array {
  const choices = request.candidates.map((invoker): Choice => {
    const { mustQueue, coldChance, ownMs, causedMs, endangeredCalls } = estimateDeadlines(
      invoker,
      request,
    );
    const joules = energyJoulesOn(invoker, request.demand);
    return { mustQueue, coldChance, ownMs, causedMs, endangeredCalls, invoker, joules };
  });
  const context = contextOf(request, choices);
  const shared = callFeatures(context);
  const features = new Float32Array(choices.length * WIDTH);
  choices.forEach((choice, index) => {
    writeInvokerFeatures(context, choice, features, index * WIDTH);
    features.set(shared, index * WIDTH + INVOKER_FEATURES.length);
  });
  return features;
}

function contextOf(request: PlacementRequest, choices: readonly Choice[]): Context {
  const { demand, nowMs } = request;
  const context = {
    request,
    leftMs: timeLeftMs(request),
    leastMs: Infinity,
    leastJoules: Infinity,
    leastJoulesInTime: Infinity,
    leastJoulesOfHosts: Infinity,
    inTimeChoices: 0,
    startingReplicas: 0,
    anyWarm: false,
  };
  for (const { invoker, ownMs, joules, mustQueue, coldChance } of choices) {
    context.leastMs = Math.min(context.leastMs, ownMs);
    context.anyWarm ||= !mustQueue && coldChance === 0;
    if (joules < context.leastJoules) context.leastJoules = joules;
    if (ownMs <= context.leftMs) {
      context.inTimeChoices++;
      if (joules < context.leastJoulesInTime) context.leastJoulesInTime = joules;
    }
    if (!demand.containersByInvoker.has(invoker.id)) continue;
    if (joules < context.leastJoulesOfHosts) context.leastJoulesOfHosts = joules;
    for (const job of invoker.forecastAt(nowMs).jobs) {
      if (job.demand === demand && job.startLeftMs > 0) context.startingReplicas++;
    }
  }
  return context;
}

/** 0 where either is unknown. */
function logRatio(value: number, unit: number): number {
  if (unit === Infinity) return 0;
  return Math.max(-MAX_LOG_RATIO, Math.min(MAX_LOG_RATIO, Math.log(value / unit) || 0));
}

function writeInvokerFeatures(
  context: Context,
  choice: Choice,
  row: Float32Array,
  at: number,
): void {
  const { action, demand, nowMs } = context.request;
  const { invoker, ownMs, joules } = choice;
  const { work } = invoker;
  const { wantedCores, outsideThreads, cores } = invoker.forecastAt(nowMs);
  const runMs = demand.runMs.value;
  row[at++] = choice.coldChance;
  row[at++] = choice.mustQueue ? 1 : 0;
  row[at++] = ownMs > context.leftMs ? 1 : 0;
  row[at++] = -logRatio(ownMs, Math.max(0, context.leftMs)) / 2;
  row[at++] = logRatio(ownMs, context.leastMs);
  row[at++] = squash(choice.causedMs / runMs);
  row[at++] = squash(2 * choice.endangeredCalls);
  row[at++] = squash(invoker.callsInFlight / invoker.slotsFor(action));
  row[at++] = squash((wantedCores + outsideThreads) / cores);
  row[at++] = logRatio(work.runMsOf(demand), runMs) / 2;
  row[at++] = logRatio(work.startMsOf(demand), demand.startMs.value) / 2;
  row[at++] = logRatio(joules, context.leastJoules);
  row[at++] = logRatio(joules, context.leastJoulesInTime);
  row[at++] = logRatio(joules, context.leastJoulesOfHosts);
  row[at++] = demand.containersByInvoker.has(invoker.id) ? 1 : 0;
  row[at++] = squash(choice.coldChance * evictionLossOn(choice, context.request));
  row[at] = nowMs - invoker.node.lastUsedMs < NODE_IN_USE_MS ? 1 : 0;
}

/** The calls that the containers it would displace get while they are started again. */
function evictionLossOn(
  { invoker, mustQueue, coldChance }: Choice,
  { action, demand: own, demands, nowMs }: PlacementRequest,
): number {
  if (coldChance === 0) return 0;
  const displaced = mustQueue ? invoker.containers : invoker.victimsFor(action);
  let calls = 0;
  for (const container of displaced) {
    const demand = demands.of(container.action.name);
    if (demand === own) continue;
    const callsPerMs = demand.callsPerMs(nowMs) / Math.max(1, demand.containers);
    calls += callsPerMs * invoker.work.startMsOf(demand);
  }
  return mustQueue ? calls / Math.max(1, displaced.length) : calls;
}

function callFeatures(context: Context): number[] {
  const { demand, peers, nowMs } = context.request;
  const runMs = demand.runMs.value;
  const startMs = demand.startMs.value;
  const callsPerMs = demand.callsPerMs(nowMs);
  let reservedShare = 0;
  for (const { unreservedMb, memoryMb } of peers) {
    reservedShare += Math.min(2, 1 - unreservedMb / Math.max(1, memoryMb)) / peers.length;
  }
  return [
    context.leftMs < Infinity ? 1 : 0,
    context.inTimeChoices === 0 ? 1 : 0,
    squash(context.inTimeChoices) / 2,
    context.anyWarm ? 1 : 0,
    squash(context.startingReplicas),
    runMs / (runMs + startMs),
    squash(callsPerMs * startMs) / 2,
    squash((4 * callsPerMs * runMs) / (1 + demand.containers)),
    reservedShare,
    1 / (1 + demand.runMs.count),
  ];
}
