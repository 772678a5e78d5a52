import { removeFrom } from '../../lib/arrays';
import type { EventQueue } from '../engine/event-queue';
import type { SharedHost, Tenant } from './shared-host';

export interface CpuWork {
  readonly coreMs: number;
  /** The most cores that it can use at once. */
  readonly threads: number;
  /** Docker's `--cpu-shares`: a weight under contention, not a cap. */
  readonly shares: number;
  readonly mode: 'user' | 'kernel';
  /** It is stopped at this time if it is not done by then. */
  readonly stopAtMs?: number;
  /** Charged with the time that this work costs the others. */
  readonly account?: { causedDelayMs: number };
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

/** A process of the host has Linux's default weight, against which containers' shares count. */
const OUTSIDE_SHARES = 1024;

/** One invoker's cores, divided by weight among the tasks that can use them. */
export class SharedCpu implements Tenant {
  wantedCores = 0;
  /** Fewer than `cores` while others on its host want theirs too. */
  private allowedCores: number;
  private readonly totals: CpuCounters = {
    userMs: 0,
    kernelMs: 0,
    runnableThreadMs: 0,
    contendedMs: 0,
  };
  /** In order of threads per share, which is the order in which tasks reach their cap. */
  private readonly tasks: Task[] = [];
  private advancedToMs = 0;
  /**
   * Counts the divisions of the cores. A wake-up that was scheduled under an earlier one is
   * ignored.
   */
  private division = 0;
  private outsideTask: Task | undefined = undefined;

  constructor(
    private readonly queue: EventQueue,
    readonly cores: number,
    private readonly speed: number = 1,
    private readonly host?: SharedHost,
    /** The host weighs a control group as one process, however many tasks it has. */
    private readonly isGroup = true,
  ) {
    this.allowedCores = cores;
    host?.join(this);
  }

  get weight(): number {
    return this.isGroup ? 1 : Math.max(1, this.tasks.length);
  }

  allow(cores: number): void {
    if (cores === this.allowedCores) return;
    this.advance();
    this.allowedCores = cores;
    this.divide();
  }

  run(work: CpuWork, onDone: () => void): void {
    this.add(work, onDone);
  }

  /** Drops all of OpenWhisk's work, whose `onDone` is then never called. */
  abandonWork(): void {
    this.advance();
    this.tasks.length = 0;
    if (this.outsideTask) this.tasks.push(this.outsideTask);
    this.onTasksChanged();
  }

  /** Work that is not OpenWhisk's, and that only the collector sees. */
  setOutsideLoad(threads: number): void {
    if (this.outsideTask) this.finish(this.outsideTask);
    const work = { coreMs: Infinity, threads, shares: OUTSIDE_SHARES, mode: 'user' } as const;
    this.outsideTask = threads > 0 ? this.add(work, () => undefined) : undefined;
  }

  counters(): CpuCounters {
    this.advance();
    return { ...this.totals };
  }

  private add(work: CpuWork, onDone: () => void): Task {
    this.advance();
    const { tasks } = this;
    const appetite = work.threads / work.shares;
    let index = tasks.length;
    for (; index > 0; index--) {
      const previous = tasks[index - 1]!;
      if (previous.work.threads / previous.work.shares <= appetite) break;
      tasks[index] = previous;
    }
    const task = { work, onDone, remainingCoreMs: work.coreMs / this.speed, cores: 0 };
    tasks[index] = task;
    this.onTasksChanged();
    return task;
  }

  private onTasksChanged(): void {
    if (this.host) {
      const threads = this.tasks.reduce((total, { work }) => total + work.threads, 0);
      this.wantedCores = Math.min(this.cores, threads);
      this.host.divide();
    }
    this.divide();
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
    if (runnableThreads <= this.allowedCores) return;
    this.totals.contendedMs += elapsedMs;
    this.chargeDelays(elapsedMs);
  }

  /** Each task's loss of speed is put down to the others, in proportion to the cores they hold. */
  private chargeDelays(elapsedMs: number): void {
    let total = 0;
    for (const task of this.tasks) total += this.lossPerOtherCore(task);
    for (const task of this.tasks) {
      const { account } = task.work;
      if (!account) continue;
      account.causedDelayMs += elapsedMs * task.cores * (total - this.lossPerOtherCore(task));
    }
  }

  private lossPerOtherCore({ work, cores }: Task): number {
    if (!work.account || cores >= this.allowedCores) return 0;
    return (1 - cores / Math.min(work.threads, this.cores)) / (this.allowedCores - cores);
  }

  /** Weighted max-min fairness: what a capped task cannot use goes to the others. */
  private divide(): void {
    const division = ++this.division;
    let freeCores = this.allowedCores;
    let shares = 0;
    for (const task of this.tasks) shares += task.work.shares;
    let next: Task | undefined;
    let nextInMs = Infinity;
    for (const task of this.tasks) {
      task.cores = Math.min(task.work.threads, (freeCores * task.work.shares) / shares);
      freeCores -= task.cores;
      shares -= task.work.shares;
      const stopInMs = (task.work.stopAtMs ?? Infinity) - this.queue.nowMs;
      const doneInMs = Math.max(0, Math.min(stopInMs, task.remainingCoreMs / task.cores));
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
    removeFrom(this.tasks, task);
    this.onTasksChanged();
    task.onDone();
  }
}
