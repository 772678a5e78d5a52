import type { ClusterUsage } from '../../core/episodes/environment';
import type { EventQueue } from '../engine/event-queue';

/** Counts the containers that a cluster starts and the memory that they hold, from `fromMs` on. */
export class UsageMeter {
  private readonly counts = { containerStarts: 0, preparations: 0, unusedPreparations: 0 };
  private heldMb = 0;
  private heldMbMs = 0;
  private countedToMs: number;

  constructor(
    private readonly queue: Pick<EventQueue, 'nowMs'>,
    private readonly fromMs: number,
    private readonly memoryMb: number,
  ) {
    this.countedToMs = fromMs;
  }

  /** Returns false in the warm-up, when nothing is counted. */
  count(what: keyof UsageMeter['counts']): boolean {
    const isCounted = this.queue.nowMs >= this.fromMs;
    if (isCounted) this.counts[what]++;
    return isCounted;
  }

  /** A negative amount is given back. */
  hold(memoryMb: number): void {
    this.advance();
    this.heldMb += memoryMb;
  }

  usage(): ClusterUsage {
    this.advance();
    const { counts, memoryMb } = this;
    const durationMs = this.countedToMs - this.fromMs;
    const meanMemoryHeldMb = durationMs > 0 ? this.heldMbMs / durationMs : this.heldMb;
    return { durationMs, ...counts, meanMemoryHeldMb, memoryMb };
  }

  private advance(): void {
    const { nowMs } = this.queue;
    if (nowMs <= this.countedToMs) return;
    this.heldMbMs += this.heldMb * (nowMs - this.countedToMs);
    this.countedToMs = nowMs;
  }
}
