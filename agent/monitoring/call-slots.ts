import { javaStringHash } from '../../core/openwhisk/stock-hash';
import { TextColumn } from './text-column';

/** OpenWhisk's ids have 32 characters. */
const ID_WIDTH = 64;
export const NO_SLOT = -1;

/**
 * Gives each of the latest calls a slot in a ring, and finds it by id without allocating. Calls are
 * numbered, and each links to the one before it in its hash bucket. Nothing is ever unlinked: a
 * search just stops at a number that the ring has passed.
 */
export class CallSlots {
  private readonly ids: TextColumn;
  private readonly newestInBucket: Float64Array;
  private readonly earlierInBucket: Float64Array;
  private count = 0;

  constructor(private readonly capacity: number) {
    this.ids = new TextColumn(capacity, ID_WIDTH);
    this.newestInBucket = new Float64Array(2 * capacity + 1).fill(-Infinity);
    this.earlierInBucket = new Float64Array(capacity);
  }

  find(callId: string): number {
    let number = this.newestInBucket[this.bucketOf(callId)]!;
    while (number >= this.count - this.capacity) {
      const slot = number % this.capacity;
      if (this.ids.matches(slot, callId)) return slot;
      number = this.earlierInBucket[slot]!;
    }
    return NO_SLOT;
  }

  /** Takes the oldest call's slot. */
  add(callId: string): number {
    const slot = this.count % this.capacity;
    const bucket = this.bucketOf(callId);
    this.ids.set(slot, callId);
    this.earlierInBucket[slot] = this.newestInBucket[bucket]!;
    this.newestInBucket[bucket] = this.count++;
    return slot;
  }

  idAt(slot: number): string {
    return this.ids.get(slot);
  }

  /** The newest first. */
  latest(limit: number): number[] {
    const length = Math.min(limit, this.count, this.capacity);
    return Array.from({ length }, (_, age) => (this.count - 1 - age) % this.capacity);
  }

  private bucketOf(callId: string): number {
    return (javaStringHash(callId) >>> 2) % this.newestInBucket.length;
  }
}
