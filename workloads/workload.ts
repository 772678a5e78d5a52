import { deadlineMsOf, QOS_FACTORS, type Wishes } from '../core/protocol/wishes';
import type { HardwareProfile } from '../core/view/starting-profiles';

export type Qos = keyof typeof QOS_FACTORS;

/** A function, with the times that it takes alone on an idle invoker. */
export interface FunctionSpec {
  readonly name: string;
  /** Its true name, as in `namespace/package/action`. Several functions can be one action. */
  readonly action?: string;
  /** The namespace that calls it. With the action's name, it decides the function's home. */
  readonly caller?: string;
  readonly memoryMb: number;
  /** OpenWhisk's `limits.concurrency`: the calls that one container runs at once. */
  readonly concurrency?: number;
  /** A Docker action, which only the blackbox invokers take. */
  readonly blackbox?: boolean;
  /** How many namespaces call it, each as often. They share no container. By default one. */
  readonly callers?: number;
  /** OpenWhisk's `limits.timeout`, simulated for the run alone. Without it, every call ends. */
  readonly timeoutMs?: number;
  /** The share of its calls that end in a crash, after which OpenWhisk removes the container. */
  readonly crashShare?: number;
  /** It is updated after exponential times, and its containers are then of no more use. */
  readonly meanUpdateEveryMs?: number;
  /** Mean time of a warm run with `threads` cores to itself. */
  readonly runMs: number;
  /** Mean time of `docker run`, on one core. */
  readonly createMs: number;
  /** Mean time of the runtime's `/init`, on one core. */
  readonly initMs: number;
  /** The cores that a run keeps busy. 0 is a function that only waits. */
  readonly threads: number;
  /** Coefficient of variation of each of the three times, from call to call. */
  readonly variation: number;
  /** The coefficient of variation of the two start-up times, if it differs from `variation`. */
  readonly startVariation?: number;
  /**
   * Its times on these classes of invoker, in place of those above. The agent gets them as its
   * offline profile.
   */
  readonly hardware?: Readonly<Record<string, HardwareProfile>>;
  /**
   * The remaining fields stand for the action's annotations. If `qos` is a list, each call draws
   * one class from it.
   */
  readonly deadlineMs?: number;
  readonly qos?: Qos | readonly Qos[];
  readonly requires?: string[];
  readonly prefers?: string[];
  readonly dataZone?: string;
}

/** What its calls may ask for: one entry for each QoS class, and `undefined` if nothing. */
export function wishesOf(spec: FunctionSpec): (Wishes | undefined)[] {
  const { deadlineMs, requires, prefers, dataZone } = spec;
  return [spec.qos].flat().map((qos) => {
    const deadlineFactor = qos && QOS_FACTORS[qos];
    const wishes = { deadlineMs, deadlineFactor, requires, prefers, dataZone };
    return Object.values(wishes).some((wish) => wish !== undefined) ? wishes : undefined;
  });
}

/**
 * The deadline that a call is judged by. A QoS class gives a multiple of the longest run time that
 * the function lists.
 */
export function trueDeadlineMs(spec: FunctionSpec, wishes: Wishes | undefined): number | undefined {
  const runsMs = [spec, ...Object.values(spec.hardware ?? {})].map(({ runMs }) => runMs);
  const deadlineMs = deadlineMsOf(wishes, Math.max(...runsMs));
  return deadlineMs < Infinity ? deadlineMs : undefined;
}

export interface Arrival {
  readonly atMs: number;
  /** Index into `Workload.functions`. */
  readonly functionIndex: number;
  /** Its run time as a multiple of its function's mean. Without it, the simulator draws one. */
  readonly runFactor?: number;
  /**
   * What a recorded incident adds to the call's delivery to the invoker, and to creating a
   * container for it.
   */
  readonly delayMs?: number;
  readonly createDelayMs?: number;
  /** It fails in a way that makes OpenWhisk remove its container. */
  readonly destroysContainer?: boolean;
}

/** One episode's traffic. Its arrivals may be made as they are read, in order of time, from 0. */
export interface StreamedWorkload {
  readonly functions: readonly FunctionSpec[];
  /** Every reading gives the same ones. */
  readonly arrivals: Iterable<Arrival>;
  /** Calls that arrive before this are played and not counted. */
  readonly warmUpMs?: number;
}

/** A workload that is short enough to be held in memory. */
export interface Workload extends StreamedWorkload {
  readonly arrivals: readonly Arrival[];
  /** Calls before and after, in any order, which the simulator plays but does not count. */
  readonly context?: readonly Arrival[];
}

/** How a call went on the cluster that it was imported from. */
export interface RecordedCall {
  readonly fctMs: number;
  readonly cold: boolean;
  readonly failed: boolean;
  readonly inIncident: boolean;
}

export interface WorkloadSource {
  /** Where the arrivals come from, for output: a trace's file name, or "synthetic ...". */
  readonly description: string;
  readonly synthetic: boolean;
  /** One line for each way in which the workloads fall short of the scenario. Show them. */
  readonly notices?: readonly string[];
  /** Past this many episodes the same ones come again. */
  readonly distinctWorkloads?: number;
  /** The same seed and episode always give the same workload. */
  draw(seed: number, episode: number): Workload;
  /** The same workload as `draw` gives, for a source whose episodes can be too long to hold. */
  stream?(seed: number, episode: number): StreamedWorkload;
  /** One for each counted arrival of that workload, if the trace is an import's. */
  recorded?(seed: number, episode: number): RecordedCall[];
  /** This field and the next are copied from the scenario's `traffic`. */
  readonly overloadShare?: number;
  readonly clocksKnown?: boolean;
}

/**
 * Caps the number of episodes, since a repeated workload would narrow the intervals without adding
 * evidence.
 */
export function distinctEpisodes(source: WorkloadSource, wanted: number): number {
  return Math.min(wanted, source.distinctWorkloads ?? Infinity);
}
