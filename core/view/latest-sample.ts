import type { HostSample } from '../protocol/host-sample';

/** A sample older than this many of its own intervals no longer describes the invoker. */
const LIFETIME_INTERVALS = 3;

export type SampleReader = (sample: HostSample) => readonly number[];

/** The last sample of one invoker's collector. */
export class LatestSample {
  count = 0;
  atMs: number | undefined = undefined;
  private sample: HostSample | undefined = undefined;
  private derived: { by: SampleReader; figures: readonly number[] } | undefined = undefined;

  record(sample: HostSample, nowMs: number): void {
    this.sample = overwrite(this.sample, sample);
    this.count++;
    this.derived = undefined;
    this.atMs = nowMs;
  }

  freshAt(nowMs: number): HostSample | undefined {
    if (!this.sample) return undefined;
    const lifetimeMs = LIFETIME_INTERVALS * this.sample.intervalMs;
    return nowMs - this.atMs! <= lifetimeMs ? this.sample : undefined;
  }

  derive(by: SampleReader, nowMs: number): readonly number[] | undefined {
    const sample = this.freshAt(nowMs);
    if (!sample) return undefined;
    if (this.derived?.by !== by) this.derived = { by, figures: by(sample) };
    return this.derived.figures;
  }
}

/**
 * Copies a sample over the one that is kept. If each were kept until the next, a large cluster's
 * would all outlive the young generation, and bring on a full collection every few seconds.
 */
function overwrite(kept: HostSample | undefined, sample: HostSample): HostSample {
  if (!kept) return { ...sample, metrics: { ...sample.metrics } };
  kept.intervalMs = sample.intervalMs;
  kept.cores = sample.cores;
  kept.memoryTotalBytes = sample.memoryTotalBytes;
  kept.cpuPressure = sample.cpuPressure;
  Object.assign(kept.metrics, sample.metrics);
  if (kept.missing.length + sample.missing.length > 0) kept.missing = sample.missing;
  if (kept.version !== sample.version) kept.version = sample.version;
  if (kept.interference !== sample.interference) kept.interference = sample.interference;
  if (kept.machine !== sample.machine) kept.machine = sample.machine;
  return kept;
}
