import type { Action } from '../core/protocol/controller-messages';
import { logDeviationOf, type Random } from '../core/random';
import type { FunctionSpec, Workload } from '../workloads/workload';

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
  heldMs: number;
  causedDelayMs: number;
}

/** Makes a workload's calls in order of arrival, so that all policies meet the same luck. */
export class CallSource {
  private readonly kinds: { spec: FunctionSpec; action: Action; logDeviation: number }[];
  private drawn = 0;

  constructor(
    private readonly workload: Workload,
    packageName: string,
    private readonly random: Random,
  ) {
    this.kinds = workload.functions.map((spec) => ({
      spec,
      action: {
        name: [NAMESPACE, packageName, spec.name].join('/'),
        revision: '1',
        caller: NAMESPACE,
        memoryMb: spec.memoryMb,
        timeoutMs: TIMEOUT_MS,
        maxConcurrent: 1,
        blackbox: false,
      },
      logDeviation: logDeviationOf(spec.variation),
    }));
  }

  next(): SimulatedCall | undefined {
    const arrival = this.workload.arrivals[this.drawn];
    if (!arrival) return undefined;
    const { spec, action, logDeviation } = this.kinds[arrival.functionIndex]!;
    return {
      callId: String(this.drawn++),
      functionName: spec.name,
      action,
      arrivedMs: arrival.atMs,
      threads: spec.threads,
      createMs: spec.createMs * this.random.logNormal(logDeviation),
      initMs: spec.initMs * this.random.logNormal(logDeviation),
      runMs: spec.runMs * (arrival.runFactor ?? this.random.logNormal(logDeviation)),
      heldMs: 0,
      causedDelayMs: 0,
    };
  }
}
