import type { EventQueue } from './event-queue';

export interface CpuWork {
  readonly coreMs: number;
  /** The most cores that it can use at once. */
  readonly threads: number;
  /** Docker's `--cpu-shares`: a weight under contention, not a cap. */
  readonly shares: number;
  readonly mode: 'user' | 'kernel';
}

/** Totals since the start, as a kernel keeps them. */
export interface CpuCounters {
  userMs: number;
  kernelMs: number;
  runnableThreadMs: number;
  /** Time in which more threads were runnable than there are cores. */
  contendedMs: number;
}

interface Task {
  readonly work: CpuWork;
  readonly onDone: () => void;
  remainingCoreMs: number;
  cores: number;
}

/** One invoker's cores, divided by weight among the tasks that can use them. */
export class SharedCpu {
  private readonly totals: CpuCounters = {
    userMs: 0,
    kernelMs: 0,
    runnableThreadMs: 0,
    contendedMs: 0,
  };
  /** In order of threads per share, which is the order in which tasks reach their cap. */
  private readonly tasks: Task[] = [];
  private advancedToMs = 0;
  /** A wake-up made under an older division of the cores is void. */
  private division = 0;

  constructor(
    private readonly queue: EventQueue,
    readonly cores: number,
  ) {}

  run(work: CpuWork, onDone: () => void): void {
    this.advance();
    const { tasks } = this;
    const appetite = work.threads / work.shares;
    let index = tasks.length;
    for (; index > 0; index--) {
      const previous = tasks[index - 1]!;
      if (previous.work.threads / previous.work.shares <= appetite) break;
      tasks[index] = previous;
    }
    tasks[index] = { work, onDone, remainingCoreMs: work.coreMs, cores: 0 };
    this.divide();
  }

  counters(): CpuCounters {
    this.advance();
    return { ...this.totals };
  }

  private advance(): void {
    const elapsedMs = this.queue.nowMs - this.advancedToMs;
    if (elapsedMs === 0) return;
    this.advancedToMs = this.queue.nowMs;
    let runnableThreads = 0;
    for (const task of this.tasks) {
      const usedMs = task.cores * elapsedMs;
      task.remainingCoreMs -= usedMs;
      if (task.work.mode === 'user') this.totals.userMs += usedMs;
      else this.totals.kernelMs += usedMs;
      runnableThreads += task.work.threads;
    }
    this.totals.runnableThreadMs += runnableThreads * elapsedMs;
    if (runnableThreads > this.cores) this.totals.contendedMs += elapsedMs;
  }

  /** Weighted max-min fairness: what a capped task cannot use goes to the others. */
  private divide(): void {
    const division = ++this.division;
    let freeCores = this.cores;
    let shares = 0;
    for (const task of this.tasks) shares += task.work.shares;
    let next: Task | undefined;
    let nextInMs = Infinity;
    for (const task of this.tasks) {
      task.cores = Math.min(task.work.threads, (freeCores * task.work.shares) / shares);
      freeCores -= task.cores;
      shares -= task.work.shares;
      const doneInMs = Math.max(0, task.remainingCoreMs / task.cores);
      if (doneInMs < nextInMs) {
        next = task;
        nextInMs = doneInMs;
      }
    }
    if (!next) return;
    this.queue.after(nextInMs, () => {
      if (division === this.division) this.finish(next);
    });
  }

  private finish(task: Task): void {
    this.advance();
    this.tasks.splice(this.tasks.indexOf(task), 1);
    this.divide();
    task.onDone();
  }
}
