import { percentile, sum } from '../../lib/statistics';
import { mostStemCellMb } from '../platform';
import type { Platform } from '../scenario';
import type { FunctionSpec } from '../workload';
import type { Load } from './load';
import { MEMORY_SHARES, type ServiceSettings } from './settings';

/** The cluster is sized for the minute that only this share of the minutes with calls exceed. */
const BUSIER_SHARE = 0.01;
/** Calls bunch within a minute. */
const BUSY_MEMORY_HEADROOM = 1.5;
const MEMORY_STEP_MB = 128;
/** A machine's RAM beyond its invoker's `user-memory`, as in the scenario `paper`. */
const HOST_SPARE_MB = 14_336;

export interface ClusterSize {
  readonly count: number;
  readonly cores: number;
  readonly memoryMb: number;
  readonly hostMemoryMb: number;
}

/** The number of invokers follows the CPU load alone, so it is the same at every size of memory. */
export function sizeCluster(
  load: Load,
  functions: readonly FunctionSpec[],
  settings: ServiceSettings,
  platform: Platform,
): ClusterSize {
  const { cores, memory, minInvokers, cpuUtilisation } = settings;
  const peakOf = (byMinute: Float64Array): number =>
    percentile(
      byMinute.filter((_, minute) => load.calls[minute]! > 0),
      1 - BUSIER_SHARE,
    );
  const count = Math.max(minInvokers, Math.ceil(peakOf(load.busyCores) / cpuUtilisation / cores));

  const largestMb = Math.max(...functions.map(({ memoryMb }) => memoryMb));
  const neededMb = load.busyMb.map(
    (busyMb, minute) => BUSY_MEMORY_HEADROOM * busyMb + load.startingMb[minute]!,
  );
  // Raising the base of all sizes, and not only the tight one, keeps them apart.
  const leastMb = Math.max(peakOf(neededMb), count * largestMb);
  const baseMb = Math.max(load.oneEachMb, leastMb / MEMORY_SHARES.tight);
  const share = typeof memory === 'number' ? memory : MEMORY_SHARES[memory];
  const usualStemMb =
    platform.stemCellMb + sum(platform.stemCells.map((cell) => cell.memoryMb * cell.count));
  const wantedMb = Math.max(
    (share * baseMb) / count + usualStemMb,
    largestMb + mostStemCellMb(platform),
  );
  const memoryMb = MEMORY_STEP_MB * Math.ceil(Math.round(wantedMb) / MEMORY_STEP_MB);
  return { count, cores, memoryMb, hostMemoryMb: memoryMb + HOST_SPARE_MB };
}
