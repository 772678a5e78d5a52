import type { HostSample } from '../protocol/host-sample';

/**
 * Copies a sample over the one that is kept. If each were kept until the next, a large cluster's
 * would all outlive the young generation, and bring on a full collection every few seconds.
 */
export function overwriteSample(kept: HostSample | undefined, sample: HostSample): HostSample {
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
