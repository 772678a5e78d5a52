import type { Awaitable } from '../../lib/awaitable';

/** A step returns a promise only if it has to wait for a network's scores. */
export type Step = () => Awaitable<void>;

/** Simulated time. Steps due at the same moment run in the order in which they were scheduled. */
export class EventQueue {
  nowMs = 0;
  /** A binary heap of numbers alone, which move without any work for the garbage collector. */
  private timesMs: Float64Array = new Float64Array(256);
  private orders: Float64Array = new Float64Array(256);
  /** Where each entry's step is kept. The places past `size` name the slots that are free. */
  private readonly slots = Array.from({ length: 256 }, (_, slot) => slot);
  private readonly steps: Step[] = [];
  private size = 0;
  private scheduled = 0;

  after(delayMs: number, step: Step): void {
    this.at(this.nowMs + delayMs, step);
  }

  every(intervalMs: number, firstInMs: number, step: Step): void {
    const tick: Step = () => {
      this.after(intervalMs, tick);
      return step();
    };
    this.after(firstInMs, tick);
  }

  at(atMs: number, step: Step): void {
    if (this.size === this.timesMs.length) this.grow();
    const slot = this.slots[this.size]!;
    this.steps[slot] = step;
    let index = this.size++;
    // The newest entry goes after its equals, so only the times need comparing.
    for (let parent = (index - 1) >> 1; index > 0 && atMs < this.timesMs[parent]!;) {
      this.move(parent, index);
      index = parent;
      parent = (index - 1) >> 1;
    }
    this.timesMs[index] = atMs;
    this.orders[index] = this.scheduled++;
    this.slots[index] = slot;
  }

  /** Runs steps until `isDone`, which is asked after each, or until none is left. */
  async run(isDone: () => boolean = () => false): Promise<void> {
    for (let pending = this.runToWait(isDone); pending; pending = this.runToWait(isDone)) {
      await pending;
    }
  }

  private runToWait(isDone: () => boolean): Promise<void> | undefined {
    while (this.size > 0 && !isDone()) {
      this.nowMs = this.timesMs[0]!;
      const pending = this.steps[this.pop()]!();
      if (pending) return pending;
    }
    return undefined;
  }

  /** Returns the slot of the earliest entry. */
  private pop(): number {
    const slot = this.slots[0]!;
    const last = --this.size;
    let index = 0;
    for (let child = 1; child < last; child = 2 * index + 1) {
      if (child + 1 < last && this.isBefore(child + 1, child)) child++;
      if (!this.isBefore(child, last)) break;
      this.move(child, index);
      index = child;
    }
    this.move(last, index);
    this.slots[last] = slot;
    return slot;
  }

  private isBefore(a: number, b: number): boolean {
    const { timesMs, orders } = this;
    return timesMs[a]! < timesMs[b]! || (timesMs[a] === timesMs[b] && orders[a]! < orders[b]!);
  }

  private move(from: number, to: number): void {
    this.timesMs[to] = this.timesMs[from]!;
    this.orders[to] = this.orders[from]!;
    this.slots[to] = this.slots[from]!;
  }

  private grow(): void {
    const { size } = this;
    this.timesMs = doubled(this.timesMs);
    this.orders = doubled(this.orders);
    for (let slot = size; slot < 2 * size; slot++) this.slots.push(slot);
  }
}

function doubled(values: Float64Array): Float64Array {
  const larger = new Float64Array(2 * values.length);
  larger.set(values);
  return larger;
}
