import type { WorkloadSource } from '../workload';

/** In overload, neither a call's invoker nor the part of its time that is contention is known. */
const MAX_OVERLOAD_SHARE = 0.5;

/** Why an import's records do not show its functions' own times; null if they do. */
export function doubtAboutTimes({
  overloadShare = 0,
  clocksKnown = true,
}: Pick<WorkloadSource, 'overloadShare' | 'clocksKnown'>): string | null {
  if (!clocksKnown) {
    return (
      'every call started cold, and some functions waited seconds longer than others, which an ' +
      "invoker's clock may have caused"
    );
  }
  if (overloadShare > MAX_OVERLOAD_SHARE) {
    return (
      `${Math.round(100 * overloadShare)} % of the calls came while every invoker was full, so the ` +
      "records do not show the functions' own times; import a calmer period"
    );
  }
  return null;
}
