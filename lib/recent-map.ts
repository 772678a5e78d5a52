/** Keeps what was asked for lately: at least the last `limit / 2` keys, and at most `limit`. */
export class RecentMap<Value> {
  /** While it stays the same, a value that `get` has given stays in the map. */
  generation = 0;
  // Dropping a whole generation is cheap. Dropping a Map's oldest key, again and again, is not.
  private newer = new Map<string, Value>();
  private older = new Map<string, Value>();

  constructor(private readonly limit: number) {}

  get(key: string): Value | undefined {
    const value = this.newer.get(key);
    if (value !== undefined || this.older.size === 0) return value;
    const aged = this.older.get(key);
    if (aged !== undefined) this.set(key, aged);
    return aged;
  }

  set(key: string, value: Value): void {
    this.older.delete(key);
    if (this.newer.set(key, value).size < this.limit / 2) return;
    this.generation++;
    this.older = this.newer;
    this.newer = new Map();
  }

  /** Removes it. Unlike `get`, this never pushes other keys out. */
  take(key: string): Value | undefined {
    const value = this.newer.get(key) ?? this.older.get(key);
    if (!this.newer.delete(key)) this.older.delete(key);
    return value;
  }

  keys(): string[] {
    return [...this.older.keys(), ...this.newer.keys()];
  }

  entries(): [string, Value][] {
    return [...this.older, ...this.newer];
  }
}
