import type { EventOf } from '../../../core/protocol/events';
import type { EventQueue } from '../../engine/event-queue';

/** The plugin's own limits. */
const MAX_LATE_MS = 200;
const MAX_KEPT_BACK = 16;

type LateEvent = EventOf<'placed' | 'completed'>;

/** The events of standing answers' calls, which the plugin sends together and late. */
export class KeptBackEvents {
  private waiting: { readonly event: LateEvent; readonly atMs: number }[] = [];

  constructor(
    private readonly queue: EventQueue,
    private readonly send: (event: LateEvent) => void,
  ) {}

  add(event: LateEvent): void {
    const { queue, waiting } = this;
    const count = waiting.push({ event, atMs: queue.nowMs });
    if (count === MAX_KEPT_BACK) this.flush();
    if (count > 1) return;
    queue.after(MAX_LATE_MS, () => (this.waiting === waiting ? this.flush() : undefined));
  }

  /** Any other event of the controller takes them along. */
  flush(): void {
    const { waiting, queue } = this;
    if (waiting.length === 0) return;
    this.waiting = [];
    for (const { event, atMs } of waiting) this.send({ ...event, lateMs: queue.nowMs - atMs });
  }
}
