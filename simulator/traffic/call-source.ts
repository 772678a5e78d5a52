import { logDeviationOf, Random } from '../../lib/random';
import type { InvokerSpec } from '../../workloads/scenario';
import { meanWarmRunMs } from '../../workloads/warm-run';
import {
  trueDeadlineMs,
  wishesOf,
  type Arrival,
  type FunctionSpec,
  type StreamedWorkload,
} from '../../workloads/workload';
import { actionNameOf, NAMESPACE, type SimulatedCall } from './simulated-call';

/** OpenWhisk's largest limit. A function without a limit declares it, and still runs to its end. */
const MAX_TIMEOUT_MS = 300_000;

type Variant = Pick<SimulatedCall, 'action' | 'deadlineMs'>;

interface CallTemplate {
  readonly spec: FunctionSpec;
  readonly meanWarmRunMs: number;
  readonly logDeviation: number;
  readonly startLogDeviation: number;
  /** One for each caller and QoS class that its calls may have. */
  variants: readonly Variant[];
  updates: number;
  nextUpdateMs: number;
}

export interface CallSetting {
  /** Actions' homes follow from their names. */
  readonly packageName: string;
  readonly invokers: readonly InvokerSpec[];
  readonly random: Random;
}

/**
 * Makes a workload's calls in order of arrival, so that all policies meet the same random times.
 */
export class CallSource {
  private readonly templates: CallTemplate[];
  private readonly arrivals: Iterator<Arrival, undefined>;
  private readonly packageName: string;
  private readonly random: Random;
  private drawn = 0;

  constructor(workload: StreamedWorkload, { packageName, invokers, random }: CallSetting) {
    this.packageName = packageName;
    this.random = random;
    this.arrivals = workload.arrivals[Symbol.iterator]();
    this.templates = workload.functions.map((spec) => ({
      // Objects that were made by spreading each have their own shape in V8, which slows every read.
      spec: Object.assign({}, spec),
      meanWarmRunMs: meanWarmRunMs(spec, invokers),
      logDeviation: logDeviationOf(spec.variation),
      startLogDeviation: logDeviationOf(spec.startVariation ?? spec.variation),
      variants: variantsOf(spec, packageName, 0),
      updates: 0,
      nextUpdateMs: spec.meanUpdateEveryMs ? random.exponential(spec.meanUpdateEveryMs) : Infinity,
    }));
  }

  next(): SimulatedCall | undefined {
    const arrival = this.arrivals.next().value;
    if (!arrival) return undefined;
    const { random } = this;
    const template = this.templates[arrival.functionIndex]!;
    if (arrival.atMs >= template.nextUpdateMs) this.update(template, arrival.atMs);
    const { spec, variants, startLogDeviation } = template;
    const { action, deadlineMs } =
      variants[variants.length > 1 ? random.index(variants.length) : 0]!;
    const createMs = spec.createMs * random.logNormal(startLogDeviation);
    const initMs = spec.initMs * random.logNormal(startLogDeviation);
    const runFactor = arrival.runFactor ?? random.logNormal(template.logDeviation);
    const crashes = spec.crashShare ? random.uniform() < spec.crashShare : false;
    return {
      callId: String(this.drawn++),
      spec,
      action,
      deadlineMs,
      arrivedMs: arrival.atMs,
      threads: spec.threads,
      createMs,
      initMs,
      runMs: spec.runMs * runFactor,
      warmRunMs: Math.min(template.meanWarmRunMs * runFactor, spec.timeoutMs ?? Infinity),
      delayMs: arrival.delayMs,
      createDelayMs: arrival.createDelayMs,
      destroysContainer: arrival.destroysContainer ?? crashes,
      coldCause: undefined,
      failure: undefined,
      // V8 would take a plain 0 for an integer, and then convert every call when a fraction comes.
      heldMs: -0,
      causedDelayMs: -0,
    };
  }

  /** Several updates between two calls are as one, so the next is drawn from this call on. */
  private update(template: CallTemplate, nowMs: number): void {
    template.variants = variantsOf(template.spec, this.packageName, ++template.updates);
    template.nextUpdateMs = nowMs + this.random.exponential(template.spec.meanUpdateEveryMs!);
  }
}

function variantsOf(spec: FunctionSpec, packageName: string, updates: number): Variant[] {
  // Two functions that are one action are two revisions of it, or have two callers.
  const firstRevision = spec.action === undefined ? '1' : spec.name;
  return callersOf(spec).flatMap((caller) =>
    wishesOf(spec).map((wishes) => ({
      deadlineMs: trueDeadlineMs(spec, wishes),
      action: {
        name: actionNameOf(spec, packageName),
        revision: updates === 0 ? firstRevision : `${firstRevision}+${updates}`,
        caller,
        memoryMb: spec.memoryMb,
        timeoutMs: Math.ceil(spec.timeoutMs ?? MAX_TIMEOUT_MS),
        maxConcurrent: spec.concurrency ?? 1,
        blackbox: spec.blackbox ?? false,
        ...(wishes && { wishes }),
      },
    })),
  );
}

/** Names that only counted up would hash to neighbouring homes, which real ones do not. */
function callersOf({ caller = NAMESPACE, callers = 1 }: FunctionSpec): string[] {
  return Array.from({ length: callers }, (_, index) =>
    index === 0
      ? caller
      : `${caller}-${index}-${new Random(caller, index).index(2 ** 31).toString(36)}`,
  );
}
