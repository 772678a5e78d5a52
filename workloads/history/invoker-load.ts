import { countBelow, orderOf } from '../timeline';

/** The mean over a long call is taken from at most this many samples. */
const MAX_MOMENTS = 32;

/** A run or an `/init`, as it was recorded. */
export interface Task {
  readonly fromMs: number;
  readonly toMs: number;
}

/** What tasks ask of an invoker's cores. */
export interface Demand {
  readonly cores: number;
  /**
   * The task's CPU weight. OpenWhisk sets it by the container's memory, and it is reduced here for
   * a task that computes only part of the time.
   */
  readonly weightMb: number;
}

/** The total demand of the tasks on one invoker, as a function of time. */
export class InvokerLoad {
  private readonly timesMs: Float64Array;
  private readonly cores: Float64Array;
  private readonly weightsMb: Float64Array;

  constructor(tasks: readonly (Task & Demand)[]) {
    const changesMs = new Float64Array(2 * tasks.length);
    tasks.forEach(({ fromMs, toMs }, task) => changesMs.set([fromMs, toMs], 2 * task));
    const order = orderOf(changesMs);
    this.timesMs = changesMs.sort();
    const runningTotal = (field: keyof Demand): Float64Array => {
      let total = 0;
      return Float64Array.from(order, (change) => {
        return (total += (change % 2 === 0 ? 1 : -1) * tasks[change >> 1]![field]);
      });
    };
    this.cores = runningTotal('cores');
    this.weightsMb = runningTotal('weightMb');
  }

  /** The mean of `valueAt` over the time of a task that is one of this invoker's. */
  meanOver({ fromMs, toMs }: Task, valueAt: (load: Demand, atMs: number) => number): number {
    const { timesMs } = this;
    const [first, end] = [countBelow(timesMs, fromMs), countBelow(timesMs, toMs)];
    const at = (step: number, atMs: number): number =>
      valueAt({ cores: this.cores[step]!, weightMb: this.weightsMb[step]! }, atMs);
    let total = 0;
    if (end - first > MAX_MOMENTS) {
      for (let moment = 0.5; moment < MAX_MOMENTS; moment++) {
        const atMs = fromMs + ((toMs - fromMs) * moment) / MAX_MOMENTS;
        total += at(countBelow(timesMs, atMs) - 1, atMs);
      }
      return total / MAX_MOMENTS;
    }
    for (let step = first; step < end; step++) {
      const stepMs = timesMs[step + 1]! - timesMs[step]!;
      if (stepMs > 0) total += stepMs * at(step, timesMs[step]! + stepMs / 2);
    }
    return total / (toMs - fromMs);
  }
}

/**
 * How fast a task runs, as a share of its speed when it is alone. It gets the cores that the other
 * tasks leave, and at least its share by weight. `load` includes the task itself.
 */
export function speedOf(own: Demand, load: Demand, invokerCores: number): number {
  if (own.cores === 0 || load.cores <= invokerCores) return 1;
  const left = invokerCores - (load.cores - own.cores);
  const byWeight = (invokerCores * own.weightMb) / Math.max(own.weightMb, load.weightMb);
  return Math.min(1, Math.max(left, byWeight) / own.cores);
}
