import { sum } from '../../lib/statistics';
import type { Scenario } from '../../workloads/scenario';
import type { Plan } from './plan';

/** What Docker, the invoker and a starting runtime spend on one cold start. */
const COLD_START_CPU_SECONDS = 1;
/**
 * The share of the cores that start-ups may take if every call is cold. It is low, because slow
 * start-ups cause yet more cold starts.
 */
const MAX_COLD_START_SHARE = 0.42;
/** For the controller, the invokers, Kafka and CouchDB. */
const PLATFORM_CORES = 1;
/** On a small host, the worst case above would leave the actions nothing. */
const MIN_ACTION_SHARE = 0.15;
const TARGET_UTILISATION = 0.75;

/** How a scenario is shrunk to fit the cluster at hand. */
export interface Scale {
  readonly cores: number;
  /** Multiplies the time between calls. */
  readonly timeScale: number;
  /** Multiplies the CPU time of each init and each run. */
  readonly workScale: number;
  /** No action computes on more threads. */
  readonly maxThreads: number;
}

export interface ScaleRequest {
  readonly cores: number;
  readonly timeScale?: number;
  readonly workScale?: number;
}

/** A cold start costs the same at any scale, so time is stretched first, and then work is cut. */
export function chooseScale(scenario: Scenario, plan: Plan, request: ScaleRequest): Scale {
  const { cores } = request;
  const plannedSeconds = plan.durationMs / 1000;
  const coldCpuSeconds = plan.calls.length * COLD_START_CPU_SECONDS;
  const timeScale =
    request.timeScale ??
    rounded(Math.max(1, coldCpuSeconds / (MAX_COLD_START_SHARE * cores * plannedSeconds)));

  const seconds = plannedSeconds * timeScale;
  const spareCores = cores - PLATFORM_CORES - coldCpuSeconds / seconds;
  const actionCores = Math.max(spareCores, MIN_ACTION_SHARE * cores);
  const workCpuSeconds =
    sum(plan.calls.map(({ spec }) => spec.initMs + spec.runMs * spec.threads)) / 1000;
  const workScale =
    request.workScale ??
    rounded(Math.min(1, (TARGET_UTILISATION * actionCores * seconds) / workCpuSeconds));

  // A function keeps its share of the cluster's cores. More threads than that would only take
  // turns, and cost memory.
  const scenarioCores = sum(scenario.invokers.map((group) => group.count * group.cores));
  const widestInvokerCores = Math.max(...scenario.invokers.map((group) => group.cores));
  const maxThreads = Math.max(1, Math.round((widestInvokerCores * cores) / scenarioCores));
  return { cores, timeScale, workScale, maxThreads };
}

export function describeScale({ cores, timeScale, workScale, maxThreads }: Scale): string {
  return `cores ${cores}, time x${timeScale}, work x${workScale}, threads up to ${maxThreads}`;
}

/**
 * Scales are rounded, so that the printed figure, given back as an option, repeats the replay
 * exactly.
 */
function rounded(value: number): number {
  return Number(value.toPrecision(3));
}
