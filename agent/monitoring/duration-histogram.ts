import { Histogram } from 'prom-client';

type Reading = Awaited<ReturnType<Histogram['get']>>;

/**
 * A Prometheus histogram without labels, which keeps its own counts. The library's `observe` hashes the
 * labels and looks its bucket up by a fractional key, and each call has four of those.
 */
export class DurationHistogram extends Histogram {
  private readonly counts: Float64Array;
  private totalSeconds = 0;

  constructor(
    name: string,
    help: string,
    private readonly limitsSeconds: number[],
  ) {
    super({ name, help, buckets: limitsSeconds, registers: [] });
    this.counts = new Float64Array(limitsSeconds.length + 1);
  }

  add(durationMs: number): void {
    const { limitsSeconds } = this;
    const seconds = durationMs / 1000;
    let bucket = 0;
    while (bucket < limitsSeconds.length && seconds > limitsSeconds[bucket]!) bucket++;
    this.counts[bucket]!++;
    this.totalSeconds += seconds;
  }

  override async get(): Promise<Reading> {
    const { name, help, type, aggregator } = this as unknown as Reading;
    let count = 0;
    const buckets = [...this.limitsSeconds, '+Inf'].map((le, bucket) => {
      return {
        metricName: `${name}_bucket`,
        labels: { le },
        value: (count += this.counts[bucket]!),
      };
    });
    const sum = { metricName: `${name}_sum`, labels: {}, value: this.totalSeconds };
    const values = [...buckets, sum, { metricName: `${name}_count`, labels: {}, value: count }];
    return Promise.resolve({ name, help, type, aggregator, values } as Reading);
  }

  /** A registry asks this in place of `get`. */
  getForPromString(): Promise<Reading> {
    return this.get();
  }
}
