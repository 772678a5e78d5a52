import { Counters } from '../counters';
import { countOf } from './kernel-text';

/** Follows a pressure file's total, because the kernel's own averages lag by 10 s or more. */
export class Pressure {
  private readonly counters = new Counters<'stalledUs'>();

  /** The share of the interval in which some task waited. */
  advance(text: string | undefined, intervalMs: number): number | undefined {
    const total = countOf(/^some .*total=(\d+)/m.exec(text ?? '')?.[1]);
    const { stalledUs } = this.counters.advance(new Map([['cpu', { stalledUs: total }]]));
    return stalledUs === undefined ? undefined : Math.min(1, stalledUs / 1000 / intervalMs);
  }
}
