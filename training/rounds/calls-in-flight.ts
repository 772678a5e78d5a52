import type { CallResult } from '../../core/episodes/call-result';

/** How many calls were in flight at each moment of one run, and what they cost from then on. */
export class CallsInFlight {
  /** The time of each arrival and each end, in order. */
  private readonly timesMs: Float64Array;
  /** The calls in flight just before each of those times. */
  private readonly counts: Float64Array;
  /** The discounted integral of the calls in flight from each of those times on. */
  private readonly integralsMs: Float64Array;

  constructor(
    calls: readonly Pick<CallResult, 'arrivedMs' | 'fctMs'>[],
    private readonly horizonMs: number,
  ) {
    const arrivalsMs = new Float64Array(calls.map(({ arrivedMs }) => arrivedMs)).sort();
    const endsMs = new Float64Array(calls.map(({ arrivedMs, fctMs }) => arrivedMs + fctMs)).sort();
    this.timesMs = new Float64Array(2 * calls.length);
    this.counts = new Float64Array(2 * calls.length);
    this.integralsMs = new Float64Array(2 * calls.length);
    for (let index = 0, arrived = 0, ended = 0; ended < calls.length; index++) {
      const isArrival = arrived < calls.length && arrivalsMs[arrived]! <= endsMs[ended]!;
      this.counts[index] = arrived - ended;
      this.timesMs[index] = isArrival ? arrivalsMs[arrived++]! : endsMs[ended++]!;
    }
    for (let index = this.timesMs.length - 2; index >= 0; index--) {
      this.integralsMs[index] = this.integralBefore(index + 1, this.timesMs[index]!);
    }
  }

  /** The calls in flight just before `atMs`, and their integral from then on, discounted. */
  from(atMs: number): { count: number; discountedMs: number } {
    let low = 0;
    for (let high = this.timesMs.length; low < high;) {
      const middle = (low + high) >> 1;
      if (this.timesMs[middle]! < atMs) low = middle + 1;
      else high = middle;
    }
    if (low === this.timesMs.length) return { count: 0, discountedMs: 0 };
    return { count: this.counts[low]!, discountedMs: this.integralBefore(low, atMs) };
  }

  private integralBefore(index: number, atMs: number): number {
    const { horizonMs } = this;
    const discount = Math.exp((atMs - this.timesMs[index]!) / horizonMs);
    return this.integralsMs[index]! * discount + this.counts[index]! * horizonMs * (1 - discount);
  }
}
