import type { FeatureSet } from '../policies/feature-set';
import { hostFigureReader } from '../policies/missing-samples';
import type { PlacementRequest } from '../policies/policy';
import { HOST_METRIC_NAMES, type HostMetrics, type HostSample } from '../protocol/host-sample';
import { Reads } from '../view/reads';

const FEATURE_NAMES = [
  ...HOST_METRIC_NAMES,
  'avail_memory',
  'inflight_invocations',
  'warm_infrastructures',
  'requested_memory',
  'init_time',
];

/** With no collector at all, every invoker looks like an idle host. */
const IDLE_HOST = HOST_METRIC_NAMES.map((name) =>
  name === 'cpu_idle' || name === 'memory_free' ? 1 : 0,
);

const readHostFeatures = hostFigureReader(hostFeatures, IDLE_HOST);

/**
 * FaaSRank's 26 inputs (its Table I). The paper does not give its normalisation. Standardising
 * across invokers would erase the two inputs that describe the function, so each input has a
 * fixed scale instead: a share where there is a whole, otherwise a logarithm.
 */
export const PAPER_FEATURES: FeatureSet = {
  name: 'faasrank-26',
  featureNames: FEATURE_NAMES,
  reads: Reads.Samples,
  extract,
};

function extract({ action, profile, candidates, nowMs }: PlacementRequest): Float32Array {
  const hostRows = readHostFeatures(candidates, nowMs);
  const startSeconds = (profile?.startMs ?? 0) / 1000;
  const features = new Float32Array(candidates.length * FEATURE_NAMES.length);
  for (let index = 0, cursor = 0; index < candidates.length; index++) {
    const invoker = candidates[index]!;
    const hostRow = hostRows[index]!;
    for (let column = 0; column < hostRow.length; column++) features[cursor++] = hostRow[column]!;
    features[cursor++] = Math.max(-2, invoker.unreservedMb / Math.max(1, invoker.memoryMb));
    features[cursor++] = Math.log1p(invoker.callsInFlight);
    features[cursor++] = Math.log1p(invoker.warmSlots(action));
    features[cursor++] = action.memoryMb / 1024;
    features[cursor++] = Math.log1p(startSeconds);
  }
  return features;
}

/** In the order of `HOST_METRIC_NAMES`. */
function hostFeatures(
  { intervalMs, cores, memoryTotalBytes }: HostSample,
  metrics: HostMetrics,
): number[] {
  const coreMs = cores * intervalMs;
  return [
    share(metrics.cpu_user, coreMs),
    share(metrics.cpu_nice, coreMs),
    share(metrics.cpu_kernel, coreMs),
    share(metrics.cpu_idle, coreMs),
    share(metrics.cpu_iowait, coreMs),
    share(metrics.cpu_irq, coreMs),
    share(metrics.cpu_softirq, coreMs),
    share(metrics.cpu_steal, coreMs),
    logRate(metrics.cpu_ctx_switches / cores, intervalMs),
    Math.log1p(metrics.cpu_load_avg / cores),
    share(metrics.memory_free, memoryTotalBytes),
    share(metrics.memory_buffers, memoryTotalBytes),
    share(metrics.memory_cached, memoryTotalBytes),
    logRate(metrics.disk_read, intervalMs),
    logRate(metrics.disk_read_merged, intervalMs),
    logRate(metrics.disk_read_time, intervalMs),
    logRate(metrics.disk_write, intervalMs),
    logRate(metrics.disk_write_merged, intervalMs),
    logRate(metrics.disk_write_time, intervalMs),
    logRate(metrics.net_byte_recv / 1024, intervalMs),
    logRate(metrics.net_byte_sent / 1024, intervalMs),
  ];
}

function share(part: number, whole: number): number {
  return Math.min(1, part / whole);
}

function logRate(count: number, intervalMs: number): number {
  return Math.log1p((1000 * count) / intervalMs) / 10;
}
