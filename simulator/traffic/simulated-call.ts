import type { Action, Lineage } from '../../core/protocol/controller-messages';
import { logDeviationOf, type Random } from '../../lib/random';
import {
  trueDeadlineMs,
  wishesOf,
  type FunctionSpec,
  type Arrival,
  type StreamedWorkload,
} from '../../workloads/workload';

export const NAMESPACE = 'guest';
/** OpenWhisk's largest limit. The simulator lets every call run to its end. */
const TIMEOUT_MS = 300_000;

/** The truth about one call. No policy sees it. */
export interface SimulatedCall {
  readonly callId: string;
  readonly spec: FunctionSpec;
  readonly action: Action;
  readonly deadlineMs: number | undefined;
  readonly arrivedMs: number;
  readonly threads: number;
  /**
   * What each phase takes when it has the cores that it wants. Its invoker's hardware can change
   * them.
   */
  createMs: number;
  initMs: number;
  runMs: number;
  /** These two only for a stage of a workflow. */
  readonly lineage?: Lineage;
  readonly transferMsTo?: (invoker: number) => number;
  /** These three only for a recorded call; `Arrival` describes them. */
  readonly delayMs?: number;
  readonly createDelayMs?: number;
  readonly destroysContainer?: boolean;
  heldMs: number;
  causedDelayMs: number;
}

interface CallTemplate {
  readonly spec: FunctionSpec;
  readonly logDeviation: number;
  readonly startLogDeviation: number;
  /** One for each QoS class that its calls may have. */
  readonly variants: readonly Pick<SimulatedCall, 'action' | 'deadlineMs'>[];
}

export function actionNameOf(spec: FunctionSpec, packageName: string): string {
  return spec.action ?? [NAMESPACE, packageName, spec.name].join('/');
}

/**
 * Makes a workload's calls in order of arrival, so that all policies meet the same random times.
 */
export class CallSource {
  private readonly templates: CallTemplate[];
  private readonly arrivals: Iterator<Arrival, undefined>;
  private drawn = 0;

  constructor(
    workload: StreamedWorkload,
    packageName: string,
    private readonly random: Random,
  ) {
    this.arrivals = workload.arrivals[Symbol.iterator]();
    this.templates = workload.functions.map((spec) => ({
      spec,
      variants: wishesOf(spec).map((wishes) => ({
        deadlineMs: trueDeadlineMs(spec, wishes),
        action: {
          name: actionNameOf(spec, packageName),
          // Two functions that are one action are two revisions of it, or have two callers.
          revision: spec.action === undefined ? '1' : spec.name,
          caller: spec.caller ?? NAMESPACE,
          memoryMb: spec.memoryMb,
          timeoutMs: TIMEOUT_MS,
          maxConcurrent: spec.concurrency ?? 1,
          blackbox: spec.blackbox ?? false,
          ...(wishes && { wishes }),
        },
      })),
      logDeviation: logDeviationOf(spec.variation),
      startLogDeviation: logDeviationOf(spec.startVariation ?? spec.variation),
    }));
  }

  next(): SimulatedCall | undefined {
    const arrival = this.arrivals.next().value;
    if (!arrival) return undefined;
    const { spec, variants, logDeviation, startLogDeviation } =
      this.templates[arrival.functionIndex]!;
    const { action, deadlineMs } =
      variants[variants.length > 1 ? this.random.index(variants.length) : 0]!;
    return {
      callId: String(this.drawn++),
      spec,
      action,
      deadlineMs,
      arrivedMs: arrival.atMs,
      threads: spec.threads,
      createMs: spec.createMs * this.random.logNormal(startLogDeviation),
      initMs: spec.initMs * this.random.logNormal(startLogDeviation),
      runMs: spec.runMs * (arrival.runFactor ?? this.random.logNormal(logDeviation)),
      delayMs: arrival.delayMs,
      createDelayMs: arrival.createDelayMs,
      destroysContainer: arrival.destroysContainer,
      heldMs: 0,
      causedDelayMs: 0,
    };
  }
}
