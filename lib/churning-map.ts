const MIN_DELETIONS_PER_RENEWAL = 1000;
/** So that copying costs a fraction of an insertion for each deletion. */
const DELETIONS_PER_COPIED_ENTRY = 4;

/**
 * A map for entries that come and go all the time. Each table that V8's `Map` outgrows points to
 * its successor, so one that has reached the old generation keeps all later ones alive, with their
 * values, until a full collection. Starting a new `Map` now and then cuts that chain.
 */
export class ChurningMap<Value> {
  private entries = new Map<string, Value>();
  private deletions = 0;

  get size(): number {
    return this.entries.size;
  }

  get(key: string): Value | undefined {
    return this.entries.get(key);
  }

  /** Do not call it while iterating over `values`, which could be left on the old `Map`. */
  set(key: string, value: Value): void {
    const renewAt = MIN_DELETIONS_PER_RENEWAL + DELETIONS_PER_COPIED_ENTRY * this.entries.size;
    if (this.deletions >= renewAt) {
      this.entries = new Map(this.entries);
      this.deletions = 0;
    }
    this.entries.set(key, value);
  }

  delete(key: string): void {
    this.entries.delete(key);
    this.deletions++;
  }

  /** Oldest first. */
  values(): IterableIterator<Value> {
    return this.entries.values();
  }
}
