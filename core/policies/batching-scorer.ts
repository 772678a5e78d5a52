import type { Scorer } from './network';

interface Waiter {
  readonly features: Float32Array;
  readonly rows: number;
  readonly resolve: (scores: Float32Array) => void;
  readonly reject: (error: unknown) => void;
}

/** Lets episodes that run side by side share each call of a network. */
export class BatchingScorer implements Scorer {
  private waiters: Waiter[] = [];
  private running = 0;

  constructor(private readonly scorer: Scorer) {}

  /** Each task may have one question open at a time. A batch goes when all have asked or ended. */
  runTogether<Result>(tasks: readonly (() => Promise<Result>)[]): Promise<Result[]> {
    this.running += tasks.length;
    return Promise.all(
      tasks.map((task) =>
        task().finally(() => {
          this.running--;
          this.flushIfAllWait();
        }),
      ),
    );
  }

  score(features: Float32Array, rows: number): Promise<Float32Array> {
    return new Promise((resolve, reject) => {
      this.waiters.push({ features, rows, resolve, reject });
      this.flushIfAllWait();
    });
  }

  private flushIfAllWait(): void {
    const { waiters } = this;
    if (waiters.length === 0 || waiters.length < this.running) return;
    this.waiters = [];
    const joined = new Float32Array(waiters.reduce((total, w) => total + w.features.length, 0));
    let offset = 0;
    let allRows = 0;
    for (const { features, rows } of waiters) {
      joined.set(features, offset);
      offset += features.length;
      allRows += rows;
    }
    this.scorer.score(joined, allRows).then(
      (scores) => {
        const width = scores.length / allRows;
        let at = 0;
        for (const { rows, resolve } of waiters) resolve(scores.subarray(at, (at += rows * width)));
      },
      (error: unknown) => waiters.forEach(({ reject }) => reject(error)),
    );
  }
}
