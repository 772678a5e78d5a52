import { Reads, type PlacementRequest } from '../policies/policy';
import { HOST_METRIC_NAMES, type HostMetrics, type HostSample } from '../protocol/host-sample';
import type { FeatureSet } from './feature-set';
import { hostFigureReader } from './missing-samples';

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
  let cursor = 0;
  candidates.forEach((invoker, index) => {
    for (const value of hostRows[index]!) features[cursor++] = value;
    features[cursor++] = Math.max(-2, invoker.unreservedMb / Math.max(1, invoker.memoryMb));
    features[cursor++] = Math.log1p(invoker.callsInFlight);
    features[cursor++] = Math.log1p(invoker.warmSlots(action));
    features[cursor++] = action.memoryMb / 1024;
    features[cursor++] = Math.log1p(startSeconds);
  });
  return features;
}

/** In the order of `HOST_METRIC_NAMES`. */
function hostFeatures(
  { intervalMs, cores, memoryTotalBytes }: HostSample,
  metrics: HostMetrics,
): number[] {
  const cpuShare = (ms: number): number => Math.min(1, ms / (cores * intervalMs));
  const memoryShare = (bytes: number): number => Math.min(1, bytes / memoryTotalBytes);
  const logRate = (count: number): number => Math.log1p((1000 * count) / intervalMs) / 10;
  return [
    cpuShare(metrics.cpu_user),
    cpuShare(metrics.cpu_nice),
    cpuShare(metrics.cpu_kernel),
    cpuShare(metrics.cpu_idle),
    cpuShare(metrics.cpu_iowait),
    cpuShare(metrics.cpu_irq),
    cpuShare(metrics.cpu_softirq),
    cpuShare(metrics.cpu_steal),
    logRate(metrics.cpu_ctx_switches / cores),
    Math.log1p(metrics.cpu_load_avg / cores),
    memoryShare(metrics.memory_free),
    memoryShare(metrics.memory_buffers),
    memoryShare(metrics.memory_cached),
    logRate(metrics.disk_read),
    logRate(metrics.disk_read_merged),
    logRate(metrics.disk_read_time),
    logRate(metrics.disk_write),
    logRate(metrics.disk_write_merged),
    logRate(metrics.disk_write_time),
    logRate(metrics.net_byte_recv / 1024),
    logRate(metrics.net_byte_sent / 1024),
  ];
}
