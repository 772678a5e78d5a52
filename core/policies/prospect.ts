import { estimatedJoules } from '../protocol/machine-facts';
import { deadlineMsOf } from '../protocol/wishes';
import { drain, MAX_JOBS_PLAYED } from '../view/cpu-sharing';
import type { FunctionDemand } from '../view/function-demands';
import type { InvokerState } from '../view/invoker-view';
import type { PlacementRequest } from './policy';

/**
 * Whether a call would meet its deadline on one invoker, and others theirs. Unlike an `Outlook`
 * it follows a run buffer of any length, call by call.
 */
export interface Prospect {
  readonly mustQueue: boolean;
  readonly coldChance: number;
  /** Until its result. */
  readonly ownMs: number;
  /** The sum of what it would add to the running calls, and how many it would make late. */
  readonly causedMs: number;
  readonly endangeredCalls: number;
}

const FINISH_MS = new Float64Array(MAX_JOBS_PLAYED + 1);

export function prospectOn(
  invoker: InvokerState,
  { action, demand, nowMs }: Pick<PlacementRequest, 'action' | 'demand' | 'nowMs'>,
): Prospect {
  const forecast = invoker.forecastAt(nowMs);
  const { jobs, pace } = forecast;
  if (invoker.wouldQueue(action)) {
    const { backlog } = invoker;
    const slots = invoker.slotsFor(action);
    const waitMs = forecast.firstMs + backlog.workMs / slots;
    const ownMs = waitMs + backlog.busyMsOf(action, demand, slots);
    const coldChance = backlog.coldChanceOf(action, slots);
    return { mustQueue: true, coldChance, ownMs, causedMs: 0, endangeredCalls: 0 };
  }
  const coldChance = invoker.warmSlots(action) > 0 ? 0 : 1;
  const scale = invoker.work.scaleOf(demand);
  const newcomer = {
    weight: action.memoryMb,
    threads: demand.threads,
    startLeftMs: coldChance * scale.start * demand.startMs.value,
    runLeftMs: scale.run * demand.runMs.value,
  };
  const withItMs = pace * drain(jobs, newcomer, forecast, FINISH_MS);
  const ownMs = pace * FINISH_MS[jobs.length]!;
  let endangeredCalls = 0;
  for (let index = 0; index < jobs.length; index++) {
    const leftMs = jobs[index]!.dueAtMs - nowMs;
    if (forecast.finishMs[index]! <= leftMs && pace * FINISH_MS[index]! > leftMs) endangeredCalls++;
  }
  const causedMs = Math.max(0, withItMs - ownMs - forecast.totalMs);
  return { mustQueue: false, coldChance, ownMs, causedMs, endangeredCalls };
}

/** Until the call's deadline: negative once that has passed, and infinite if it has none. */
export function timeLeftMs({ action, demand, holding }: PlacementRequest): number {
  return deadlineMsOf(action.wishes, demand.worstRunMs) - (holding?.heldMs ?? 0);
}

/** Of one run: the profile's figure, else an estimate from the declared power, else NaN. */
export function energyJoulesOn({ work, machine }: InvokerState, demand: FunctionDemand): number {
  return (
    demand.byHardware?.get(work.hardware)?.energyJoules ??
    estimatedJoules(machine, work.runMsOf(demand), demand.threads / work.host.cores)
  );
}
