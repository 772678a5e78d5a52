import { sum } from '../../lib/statistics';
import type { EpisodeTotal } from '../../lib/intervals';

/**
 * The total of a figure over some calls. A failed call comes with a charge of its own, but on a
 * collapsed cluster the completed calls can take longer still. The failed ones then count as the
 * mean of those, so that dropping calls gains nothing.
 */
export class ChargedTotal {
  completedCalls = 0;
  ofCompleted = 0;
  worstCompleted = 0;
  private failedCalls = 0;
  private ofFailed = 0;

  get calls(): number {
    return this.completedCalls + this.failedCalls;
  }

  add(value: number, isFailed: boolean): void {
    if (isFailed) {
      this.failedCalls++;
      this.ofFailed += value;
    } else {
      this.completedCalls++;
      this.ofCompleted += value;
      if (value > this.worstCompleted) this.worstCompleted = value;
    }
  }

  /** What the failed calls lack in all, to count as `value` each. */
  shortfallTo(value: number): number {
    return Math.max(0, this.failedCalls * value - this.ofFailed);
  }

  surcharge(amount: number): void {
    this.ofFailed += amount;
  }

  /** On average, the failed calls also count as at least `floor`. */
  total(floor = 0): number {
    const completedMean = this.ofCompleted / Math.max(1, this.completedCalls);
    const leastOfFailed = this.failedCalls * Math.max(floor, completedMean);
    return this.ofCompleted + Math.max(this.ofFailed, leastOfFailed);
  }
}

/** Their pooled mean is at least that of the completed calls of all episodes. */
export function episodeTotals(episodes: readonly ChargedTotal[]): EpisodeTotal[] {
  const completedCalls = sum(episodes.map((episode) => episode.completedCalls));
  const floor = sum(episodes.map(({ ofCompleted }) => ofCompleted)) / Math.max(1, completedCalls);
  return episodes.map((episode) => ({ calls: episode.calls, total: episode.total(floor) }));
}
