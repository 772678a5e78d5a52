import { IMPORTED_NAME, MAX_INVOKERS, SCENARIO_VERSION } from '../scenario';
import { windowsOf } from '../timeline';
import { wholeMs, type ImportedFunction } from './functions';
import type { AlignedHistory, MeasuredHistory } from './measured-history';
import { isBlackbox, type Cluster } from './placements';
import { PAUSE_GRACE_MS } from './waits';

const MINUTE_MS = 60_000;
const WANTED_WINDOW_CALLS = 2000;
const MAX_WINDOW_CALLS = 20_000;
const MAX_WINDOW_MINUTES = 60;
/** Each episode is one window of the history, and a confidence interval needs several episodes. */
const MIN_WINDOWS = 10;
const USUAL_INVOKER_MEMORY_MB = 2048;
/** The cluster's memory over what the running calls need, since idle containers take memory too. */
const HEADROOM = 2;

/** As much of the cluster as the user has described. */
export interface ClusterShape {
  readonly invokers?: number;
  readonly cores: number;
  readonly memoryMb?: number;
}

/**
 * The values that the records do not give, and that are fitted. Each factor multiplies a time that
 * was read from the records.
 */
export interface Fit {
  readonly dispatchFactor: number;
  readonly createFactor: number;
  readonly initFactor: number;
  /** Applies only to functions that use the CPU. The run times of the others are known exactly. */
  readonly runFactor: number;
  readonly idleLifetimeMs: number;
  readonly stemCellMb: number;
  /** This field and the next are set only if the invokers share a host. */
  readonly sharedHostCores?: number;
  readonly removeMs?: number;
}

export function clusterOf(
  { identities, timeline }: AlignedHistory,
  shape: ClusterShape,
): Omit<Cluster, 'managedFraction'> {
  const { functionIndex, details } = timeline;
  const largestMb = Math.max(...identities.map(({ memoryMb }) => memoryMb));
  const { cores, memoryMb = Math.max(USUAL_INVOKER_MEMORY_MB, largestMb) } = shape;
  let peakMb = 0;
  for (const { first, end } of windowsOf(timeline, MINUTE_MS)) {
    let busyMb = 0;
    for (let call = first; call < end; call++) {
      const own = identities[functionIndex[call]!]!;
      const busyShare = Math.min(1, (details.initMs[call]! + details.runMs[call]!) / MINUTE_MS);
      busyMb += (busyShare * own.memoryMb) / own.concurrency;
    }
    peakMb = Math.max(peakMb, busyMb);
  }
  const enough = Math.min(MAX_INVOKERS, Math.max(2, Math.ceil((HEADROOM * peakMb) / memoryMb)));
  return { count: shape.invokers ?? enough, cores, memoryMb };
}

export function fittedFunctions({ functions }: MeasuredHistory, fit: Fit): ImportedFunction[] {
  return functions.map((one) => ({
    ...one,
    runMs: wholeMs(one.runMs * (one.busyCores > 0 ? fit.runFactor : 1)),
    createMs: wholeMs(one.createMs * fit.createFactor),
    initMs: wholeMs(one.initMs * fit.initFactor),
  }));
}

/**
 * The scenario in the form in which its YAML file holds it. `trace` is the trace's path from that
 * file.
 */
export function scenarioOfHistory(measured: MeasuredHistory, fit: Fit, trace: string): object {
  const { timeline, dispatchMs, resumeMs } = measured;
  const { count, cores, memoryMb, managedFraction } = measured.cluster;
  const { sharedHostCores, removeMs, stemCellMb, idleLifetimeMs } = fit;
  const busyMinutes = windowsOf(timeline, MINUTE_MS).length;
  const callsPerMinute = timeline.arrivedMs.length / busyMinutes;
  const minutes = Math.min(WANTED_WINDOW_CALLS / callsPerMinute, busyMinutes / MIN_WINDOWS);
  const pauseGraceMs = Math.min(PAUSE_GRACE_MS, idleLifetimeMs);
  return {
    version: SCENARIO_VERSION,
    name: IMPORTED_NAME,
    description: "A cluster's own functions and traffic, from its activation records",
    invokers: [{ count, cores, memoryMb, sharedHostCores }],
    traffic: {
      trace,
      overloadShare: precise(measured.overloadShare),
      clocksKnown: measured.clocksKnown && undefined,
      windowMinutes: Math.max(1, Math.min(MAX_WINDOW_MINUTES, Math.round(minutes))),
      msPerMinute: MINUTE_MS,
      calls: { min: 1, max: MAX_WINDOW_CALLS },
    },
    platform: {
      dispatchMs: Math.round(dispatchMs * fit.dispatchFactor),
      resumeMs: resumeMs && wholeMs(resumeMs),
      removeMs,
      pauseGraceMs,
      idleTimeoutMs: idleLifetimeMs - pauseGraceMs,
      stemCellMb,
      managedFraction,
    },
    functions: fittedFunctions(measured, fit).map((one) => specOf(one, cores, sharedHostCores)),
  };
}

/** A scenario's times are for whole cores, and the simulator stretches them under a quota. */
function specOf(one: ImportedFunction, cores: number, sharedHostCores?: number): object {
  const { identity, name, busyCores, variation, startVariation } = one;
  const { action, caller, memoryMb, concurrency } = identity;
  const quota = Math.min(1, cores);
  const fillsQuota = busyCores === quota;
  return {
    name,
    action,
    caller,
    memoryMb,
    concurrency: concurrency > 1 ? concurrency : undefined,
    blackbox: isBlackbox(identity) || undefined,
    runMs: precise(one.runMs * (fillsQuota ? quota : 1)),
    createMs: precise(one.createMs * (sharedHostCores === undefined ? quota : 1)),
    initMs: Math.max(1, precise(one.initMs * quota)),
    threads: fillsQuota ? 1 : precise(busyCores),
    variation,
    startVariation,
  };
}

function precise(value: number): number {
  return Number(value.toFixed(3));
}
