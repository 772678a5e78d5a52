import { Fifo } from '../../lib/fifo';
import type { Platform } from '../../workloads/scenario';
import type { EventQueue } from '../engine/event-queue';
import type { SharedCpu } from './shared-cpu';

export const TOTAL_CPU_SHARES = 1024;

/** One `docker run`. A call is its own, and is charged with the delay that the start causes. */
export interface Creation {
  readonly createMs: number;
  readonly createDelayMs?: number;
  causedDelayMs: number;
}

/** What creating, resuming and removing containers costs one invoker. */
export class DockerDaemon {
  private readonly waitingRuns = new Fifo<() => void>();
  private activeRuns = 0;

  constructor(
    private readonly queue: EventQueue,
    private readonly platform: Platform,
    /** The invoker's own cores, or the daemon's share of a host that several invokers are on. */
    private readonly cpu: SharedCpu,
    private readonly isOnSharedHost: boolean,
  ) {}

  /**
   * `containerShares` count only on the invoker's own cores. A host's daemon has a process's
   * weight.
   */
  create(creation: Creation, containerShares: number, onCreated: () => void): void {
    const shares = this.isOnSharedHost ? TOTAL_CPU_SHARES : containerShares;
    if (!creation.createDelayMs) return this.run(creation, shares, onCreated);
    this.queue.after(creation.createDelayMs, () => this.run(creation, shares, onCreated));
  }

  resume(onResumed: () => void): void {
    this.command(this.platform.resumeMs, onResumed);
  }

  remove(onRemoved: () => void): void {
    this.command(this.platform.removeMs, onRemoved);
  }

  /** OpenWhisk lets only so many `docker run` commands go on at once. */
  private run(creation: Creation, shares: number, onCreated: () => void): void {
    if (this.activeRuns >= this.platform.parallelRuns) {
      this.waitingRuns.push(() => this.run(creation, shares, onCreated));
      return;
    }
    this.activeRuns++;
    const work = {
      coreMs: creation.createMs,
      threads: 1,
      shares,
      mode: 'kernel',
      account: creation,
    } as const;
    this.cpu.run(work, () => {
      this.activeRuns--;
      this.waitingRuns.shift()?.();
      onCreated();
    });
  }

  /**
   * On a shared host a command is work, which competes with every start-up there. Elsewhere it is a
   * delay.
   */
  private command(aloneMs: number, onDone: () => void): void {
    if (!this.isOnSharedHost) return this.queue.after(aloneMs, onDone);
    this.cpu.run({ coreMs: aloneMs, threads: 1, shares: TOTAL_CPU_SHARES, mode: 'kernel' }, onDone);
  }
}
