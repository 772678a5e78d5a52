import { sum } from '../../lib/statistics';
import type { HostMetrics, HostSample } from '../protocol/host-sample';
import { Reads } from '../view/reads';
import { hostFigureReader } from './missing-samples';
import type { PlacementRequest, Policy, Scoring } from './policy';
import { defineRule } from './rule';

const GIGABIT_BYTES_PER_MS = 125_000;

const readHostTerms = hostFigureReader(hostTerms, [2, 1.5, 1, 1, 1]);

/**
 * FaaSRank's hand-weighted score (its equation 1). The paper does not scale the terms; here each
 * is 1 on an idle invoker and falls to 0 on a saturated one.
 */
export class StaticRank implements Policy {
  readonly reads = Reads.Samples;

  score({ action, candidates, nowMs }: PlacementRequest): Scoring {
    const terms = readHostTerms(candidates, nowMs);
    return {
      scores: candidates.map((invoker, index) => {
        const infrastructure = invoker.warmSlots(action) > 0 ? 1 : 0;
        // Left negative past capacity, so that the least overloaded invoker still wins.
        const slots = invoker.unreservedMb / Math.max(1, invoker.memoryMb);
        return sum(terms[index]!) + infrastructure + 3 * slots;
      }),
    };
  }
}

function hostTerms(
  { intervalMs, cores, memoryTotalBytes }: HostSample,
  metrics: HostMetrics,
): number[] {
  const cpu = Math.min(1, metrics.cpu_idle / (cores * intervalMs));
  const reclaimableBytes =
    metrics.memory_free + (metrics.memory_buffers || 0) + (metrics.memory_cached || 0);
  const memory = Math.min(1, reclaimableBytes / memoryTotalBytes);
  const disk = 1 - Math.min(1, (metrics.disk_read_time + metrics.disk_write_time) / intervalMs);
  const bytesPerMs = (metrics.net_byte_recv + metrics.net_byte_sent) / intervalMs;
  const network = 1 - Math.min(1, bytesPerMs / GIGABIT_BYTES_PER_MS);
  const loadAverage = 1 / (1 + metrics.cpu_load_avg / cores);
  return [2 * cpu, 1.5 * memory, disk, network, loadAverage];
}

export const staticRank = defineRule({ name: 'static-rank', create: () => new StaticRank() });
