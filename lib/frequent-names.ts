import { rankTop } from './ranking';

/**
 * Finds the most frequent names of a stream while it keeps at most `limit` (Misra and Gries). Each
 * count is too low by at most 1 / `limit` of the stream's length.
 */
export class FrequentNames {
  private readonly counts = new Map<string, number>();

  constructor(private readonly limit: number) {}

  add(name: string): void {
    const { counts } = this;
    const count = counts.get(name) ?? 0;
    if (count > 0 || counts.size < this.limit) return void counts.set(name, count + 1);
    // Each step of this loop undoes an earlier call's increment, so it averages one step a call.
    counts.forEach((held, other) =>
      held > 1 ? counts.set(other, held - 1) : counts.delete(other),
    );
  }

  /** The most frequent first. */
  top(count: number): string[] {
    const names = [...this.counts.keys()];
    return rankTop([...this.counts.values()], count).map((index) => names[index]!);
  }
}
