import { drain, type Job } from '../view/cpu-sharing';
import type { InvokerState } from '../view/invoker-view';
import type { PlacementRequest } from './policy';

/** Beyond this many calls on an invoker the rest count as waiting, which bounds the cost. */
const MAX_JOBS_PLAYED = 24;

/** What would happen if the call went to one invoker, and no other call came. */
export interface Outlook {
  readonly warm: boolean;
  /** In the run buffer. */
  readonly waitMs: number;
  /** Until its result: waiting, start-up and run, as slowed by the calls already there. */
  readonly ownMs: number;
  /** The sum of what it would add to those calls. */
  readonly causedMs: number;
  readonly jobs: readonly Job[];
}

export function outlookOn(invoker: InvokerState, request: PlacementRequest): Outlook {
  const { action, demands, nowMs } = request;
  const { availableCores, pace } = invoker.work;
  const demand = demands.of(action.name);
  const jobs = invoker.jobsAt(nowMs);
  const played = jobs.length > MAX_JOBS_PLAYED ? jobs.slice(-MAX_JOBS_PLAYED) : jobs;
  const mustQueue = invoker.wouldQueue(action);
  const warm = !mustQueue && invoker.warmSlots(action) > 0;
  const newcomer: Job = {
    weight: action.memoryMb,
    threads: demand.threads,
    startLeftMs: warm ? 0 : demand.startMs.value,
    runLeftMs: demand.runMs.value,
  };
  const before = drain(played, availableCores);
  const after = drain([...played, newcomer], availableCores);
  const ahead = invoker.callsInFlight - played.length;
  const meanLeftMs = before.totalMs / Math.max(1, played.length);
  // Calls leave at a rate of about one for each mean remaining time over their number.
  const turnsMs = (2 * meanLeftMs * ahead) / Math.max(1, played.length);
  const waitMs = pace * (turnsMs + (mustQueue && played.length > 0 ? before.firstMs : 0));
  return {
    warm,
    waitMs,
    ownMs: waitMs + pace * after.newestMs,
    causedMs: pace * Math.max(0, after.totalMs - after.newestMs - before.totalMs),
    jobs,
  };
}
