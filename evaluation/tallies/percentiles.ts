/** Each bin is 0.4 % wider than the one before it, which bounds the error. */
const BINS_PER_LOG = 1 / Math.log(1.004);
const SMALLEST = 1e-3;
const LARGEST = 1e10;
const BINS = Math.ceil(BINS_PER_LOG * Math.log(LARGEST / SMALLEST)) + 1;
const FIRST_CAPACITY = 1024;

/** Exact for up to `maxExact` values. Past that it keeps only a histogram of a fixed size. */
export class Percentiles {
  private count = 0;
  private values = new Float64Array(FIRST_CAPACITY);
  private histogram?: { counts: Float64Array; totals: Float64Array };

  constructor(private readonly maxExact: number) {}

  add(value: number): void {
    if (this.count === this.maxExact) this.startHistogram();
    if (this.histogram) this.addToBin(value);
    else this.keep(value);
    this.count++;
  }

  /** Nearest rank: the smallest value that at least `share` of the values do not exceed. */
  at(share: number): number {
    const rank = Math.max(1, Math.ceil(share * this.count));
    if (!this.histogram) return this.values.subarray(0, this.count).sort()[rank - 1] ?? NaN;
    const { counts, totals } = this.histogram;
    let bin = 0;
    for (let seen = counts[0]!; seen < rank;) seen += counts[++bin]!;
    return totals[bin]! / counts[bin]!;
  }

  private keep(value: number): void {
    if (this.count === this.values.length) {
      const larger = new Float64Array(Math.min(2 * this.count, this.maxExact));
      larger.set(this.values);
      this.values = larger;
    }
    this.values[this.count] = value;
  }

  private startHistogram(): void {
    this.histogram = { counts: new Float64Array(BINS), totals: new Float64Array(BINS) };
    for (const value of this.values.subarray(0, this.count)) this.addToBin(value);
    this.values = new Float64Array(0);
  }

  private addToBin(value: number): void {
    const { counts, totals } = this.histogram!;
    const unbounded = value > SMALLEST ? Math.ceil(BINS_PER_LOG * Math.log(value / SMALLEST)) : 0;
    const bin = Math.min(unbounded, BINS - 1);
    counts[bin]!++;
    totals[bin]! += value;
  }
}
