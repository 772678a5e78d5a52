import { setImmediate as giveWay } from 'node:timers/promises';
import { steadyNowMs, type RedisClock } from '../adapters/redis/clock';
import type { Redis } from '../adapters/redis/redis';
import { reportExperiment, type ExperimentReport } from '../core/experiment/report';
import { messageOf } from '../lib/input-error';

const MIN_REST_MS = 5000;
const MAX_REST_MS = 60_000;
/** A large tally is read less often, so that reading it takes about a fiftieth of the time. */
const REST_PER_WORK = 50;

export interface ExperimentReading {
  /** Undefined while there is no tally. */
  readonly report?: ExperimentReport;
  /** When the report was read, on Redis's clock. */
  readonly atMs: number;
  /** Why the latest attempt failed. The report is then the one from before. */
  readonly failure?: string;
}

/** Keeps the experiment's result for the page. It has no timer, so it rests while nobody looks. */
export class ExperimentWatch {
  private reading: ExperimentReading = { atMs: 0 };
  private restsUntilMs = -Infinity;

  constructor(
    private readonly redis: Pick<Redis, 'status' | 'hmget'>,
    private readonly key: string,
    private readonly clock: Pick<RedisClock, 'nowMs'>,
    private readonly nowMs: () => number = steadyNowMs,
  ) {}

  /** Returns at once. If a new reading is due, it starts one, which a later look gets. */
  look(): ExperimentReading {
    if (this.nowMs() >= this.restsUntilMs && this.redis.status === 'ready') void this.read();
    return this.reading;
  }

  private async read(): Promise<void> {
    const [startedAtMs, atMs] = [this.nowMs(), this.clock.nowMs()];
    this.restsUntilMs = Infinity;
    let workMs = 0;
    try {
      const readFields = (fields: string[]): Promise<(string | null)[]> =>
        this.redis.hmget(this.key, ...fields);
      this.reading = { report: await reportExperiment(readFields, atMs, giveWay), atMs };
      workMs = this.nowMs() - startedAtMs;
    } catch (error) {
      this.reading = { ...this.reading, failure: messageOf(error) };
    }
    const restMs = Math.min(MAX_REST_MS, Math.max(MIN_REST_MS, REST_PER_WORK * workMs));
    this.restsUntilMs = this.nowMs() + restMs;
  }
}
