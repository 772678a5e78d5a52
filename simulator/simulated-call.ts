import type { Action } from '../core/protocol/controller-messages';
import type { Random } from '../core/random';
import type { Workload } from '../workloads/workload';

const NAMESPACE = 'guest';
/** OpenWhisk's largest limit. The simulator lets every call run to its end. */
const TIMEOUT_MS = 300_000;

/** The truth about one call. No policy sees it. */
export interface SimulatedCall {
  readonly callId: string;
  readonly functionName: string;
  readonly action: Action;
  readonly arrivedMs: number;
  readonly threads: number;
  /** What each phase takes when it has the cores that it wants. */
  readonly createMs: number;
  readonly initMs: number;
  readonly runMs: number;
  causedDelayMs: number;
}

/** Draws every call's times before any is placed, so that all policies meet the same luck. */
export function drawCalls(workload: Workload, random: Random): SimulatedCall[] {
  // Homes follow from names. Fresh names make an average over episodes one over the luck of
  // hashing as well, where fixed names would repeat one set of collisions.
  const packageName = `app${random.index(2 ** 31).toString(36)}`;
  const actions = workload.functions.map(({ name, memoryMb }): Action => ({
    name: `${NAMESPACE}/${packageName}/${name}`,
    revision: '1',
    caller: NAMESPACE,
    memoryMb,
    timeoutMs: TIMEOUT_MS,
    maxConcurrent: 1,
    blackbox: false,
  }));
  return workload.arrivals.map(({ atMs, functionIndex }, index) => {
    const spec = workload.functions[functionIndex]!;
    return {
      callId: String(index),
      functionName: spec.name,
      action: actions[functionIndex]!,
      arrivedMs: atMs,
      threads: spec.threads,
      createMs: spec.createMs * random.noiseFactor(spec.variation),
      initMs: spec.initMs * random.noiseFactor(spec.variation),
      runMs: spec.runMs * random.noiseFactor(spec.variation),
      causedDelayMs: 0,
    };
  });
}
