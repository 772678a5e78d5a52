/** A step returns a promise only if it has to wait for a network's scores. */
export type Step = () => void | Promise<void>;

interface Entry {
  readonly atMs: number;
  readonly order: number;
  readonly step: Step;
}

/** Simulated time. Steps due at the same moment run in the order in which they were scheduled. */
export class EventQueue {
  nowMs = 0;
  private readonly heap: Entry[] = [];
  private scheduled = 0;

  after(delayMs: number, step: Step): void {
    this.at(this.nowMs + delayMs, step);
  }

  at(atMs: number, step: Step): void {
    const { heap } = this;
    const entry = { atMs, order: this.scheduled++, step };
    let index = heap.length;
    while (index > 0) {
      const parent = (index - 1) >> 1;
      if (!isBefore(entry, heap[parent]!)) break;
      heap[index] = heap[parent]!;
      index = parent;
    }
    heap[index] = entry;
  }

  /** Runs steps until `isDone`, which is asked after each, or until none is left. */
  async run(isDone: () => boolean = () => false): Promise<void> {
    while (this.heap.length > 0 && !isDone()) {
      const entry = this.pop();
      this.nowMs = entry.atMs;
      const pending = entry.step();
      if (pending) await pending;
    }
  }

  private pop(): Entry {
    const { heap } = this;
    const first = heap[0]!;
    const last = heap.pop()!;
    if (heap.length === 0) return first;
    let index = 0;
    for (let child = 1; child < heap.length; child = 2 * index + 1) {
      if (child + 1 < heap.length && isBefore(heap[child + 1]!, heap[child]!)) child++;
      if (!isBefore(heap[child]!, last)) break;
      heap[index] = heap[child]!;
      index = child;
    }
    heap[index] = last;
    return first;
  }
}

function isBefore(a: Entry, b: Entry): boolean {
  return a.atMs < b.atMs || (a.atMs === b.atMs && a.order < b.order);
}
