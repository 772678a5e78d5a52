import { fillMissingWithMean } from '../features/missing-samples';
import type { HostSample } from '../protocol/host-sample';
import type { PlacementRequest, Policy, Scoring } from './policy';

const GIGABIT_BYTES_PER_MS = 125_000;

/**
 * FaaSRank's hand-weighted score (its equation 1). The paper does not scale the terms; here each
 * is 1 on an idle invoker and falls to 0 on a saturated one.
 */
export class StaticRank implements Policy {
  readonly readsSamples = true;

  score({ action, candidates, nowMs }: PlacementRequest): Scoring {
    const hostScores = fillMissingWithMean(
      candidates.map((invoker) => {
        const sample = invoker.freshSample(nowMs);
        return sample && [hostScore(sample)];
      }),
      [0],
    );
    return {
      scores: candidates.map((invoker, index) => {
        const infrastructure = invoker.warmSlots(action) > 0 ? 1 : 0;
        // Left negative past capacity, so that the least overloaded invoker still wins.
        const slots = invoker.unreservedMb / Math.max(1, invoker.memoryMb);
        return hostScores[index]![0]! + infrastructure + 3 * slots;
      }),
    };
  }
}

function hostScore({ metrics, intervalMs, cores, memoryTotalBytes }: HostSample): number {
  const cpu = Math.min(1, metrics.cpu_idle / (cores * intervalMs));
  const reclaimableBytes = metrics.memory_free + metrics.memory_buffers + metrics.memory_cached;
  const memory = Math.min(1, reclaimableBytes / memoryTotalBytes);
  const disk = 1 - Math.min(1, (metrics.disk_read_time + metrics.disk_write_time) / intervalMs);
  const bytesPerMs = (metrics.net_byte_recv + metrics.net_byte_sent) / intervalMs;
  const network = 1 - Math.min(1, bytesPerMs / GIGABIT_BYTES_PER_MS);
  const loadAverage = 1 / (1 + metrics.cpu_load_avg / cores);
  return 2 * cpu + 1.5 * memory + disk + network + loadAverage;
}
