import type { Platform } from '../../../workloads/scenario';

/** What FPC's `SchedulingDecisionMaker` is told of one queue. */
export interface QueueSnapshot {
  readonly queuedCalls: number;
  /** Those that have waited for the stale threshold. */
  readonly staleCalls: number;
  /** Running or polling. Paused ones do not count. */
  readonly activeContainers: number;
  /** Being created or resumed. */
  readonly startingContainers: number;
  /** The mean of the last runs, with their `/init`. Undefined until one has ended. */
  readonly durationMs: number | undefined;
  /** The calls that one container runs at once. */
  readonly concurrency: number;
  readonly staleThresholdMs: number;
}

/**
 * How many containers a running queue asks for. No limit on a namespace or an action is modelled, as
 * none is for any other scheduler.
 */
export function containersToAdd(queue: QueueSnapshot, release: Platform['fpc']['release']): number {
  if (queue.activeContainers + queue.startingContainers === 0)
    return Math.min(1, queue.queuedCalls);
  return Math.max(0, release === 'ef725a6' ? countOfEf725a6(queue) : countOf2(queue));
}

/** Stale calls and fresh ones each call for containers, and the two counts are added. */
function countOf2(queue: QueueSnapshot): number {
  const { queuedCalls, staleCalls, startingContainers, durationMs, concurrency } = queue;
  if (durationMs === undefined) return Math.ceil(staleCalls / concurrency) - startingContainers;
  const callsEach = concurrency * (durationMs > 0 ? queue.staleThresholdMs / durationMs : 1);
  const forStale = staleCalls > 0 ? forBacklog(queue, staleCalls, callsEach) : 0;
  return forStale + (durationMs > 0 ? forBurst(queue, queuedCalls - staleCalls, callsEach) : 0);
}

/** One stale call makes the whole queue count, and concurrency plays no part. */
function countOfEf725a6(queue: QueueSnapshot): number {
  const { queuedCalls, staleCalls, startingContainers, durationMs } = queue;
  if (durationMs === undefined) return staleCalls - startingContainers;
  const callsEach = queue.staleThresholdMs / durationMs;
  return (staleCalls > 0 ? forBacklog : forBurst)(queue, queuedCalls, callsEach);
}

/** The active containers have left these calls waiting, so only starting ones count against them. */
function forBacklog(queue: QueueSnapshot, calls: number, callsEach: number): number {
  return Math.min(Math.ceil(calls / callsEach), calls) - queue.startingContainers;
}

/** For calls that all containers together could not serve before they turn stale. */
function forBurst(queue: QueueSnapshot, calls: number, callsEach: number): number {
  const containers = queue.activeContainers + queue.startingContainers;
  if (calls < callsEach * containers || calls <= containers) return 0;
  return Math.min(Math.ceil(calls / callsEach - containers), calls - containers);
}
