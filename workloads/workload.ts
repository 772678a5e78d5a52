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
  /** That of the two start-up times, where it is another. */
  readonly startVariation?: number;
  /** What it takes instead on these classes of invoker. The agent has it as its offline profile. */
  readonly hardware?: Readonly<Record<string, HardwareProfile>>;
  /** The rest are its annotations. With a list of classes, each call draws one. */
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

/** What a call is judged by. A QoS class multiplies the longest run time that the function lists. */
export function trueDeadlineMs(spec: FunctionSpec, wishes: Wishes | undefined): number | undefined {
  const runsMs = [spec, ...Object.values(spec.hardware ?? {})].map(({ runMs }) => runMs);
  const deadlineMs = deadlineMsOf(wishes, Math.max(...runsMs));
  return deadlineMs < Infinity ? deadlineMs : undefined;
}

export interface Arrival {
  readonly atMs: number;
  /** Index into `Workload.functions`. */
  readonly functionIndex: number;
  /** How many times its function's mean it runs for, if that is not left to chance. */
  readonly runFactor?: number;
  /** What an incident adds to its way to the invoker, and to creating a container for it. */
  readonly delayMs?: number;
  readonly createDelayMs?: number;
  /** It fails in a way that makes OpenWhisk remove its container. */
  readonly destroysContainer?: boolean;
}

/** One episode's traffic. Arrivals are in order of time, from 0. */
export interface Workload {
  readonly functions: readonly FunctionSpec[];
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
  /** One for each arrival of that workload, if the trace is an import's. */
  recorded?(seed: number, episode: number): RecordedCall[];
  /** These two are the scenario's, from its `traffic`. */
  readonly overloadShare?: number;
  readonly clocksKnown?: boolean;
}

/** A workload that came twice would narrow an interval, and add no evidence. */
export function distinctEpisodes(source: WorkloadSource, wanted: number): number {
  return Math.min(wanted, source.distinctWorkloads ?? Infinity);
}
