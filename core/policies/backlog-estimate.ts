import type { InvokerState } from '../view/invoker-state';
import type { PlacementRequest } from './policy';

/**
 * What would happen if the call went to one invoker. Unlike a `PlacementEstimate`, it counts the
 * work of each call in a run buffer of any length, which suits an overloaded cluster.
 */
export interface BacklogEstimate {
  readonly mustQueue: boolean;
  readonly coldChance: number;
  /** Until its result. */
  readonly ownMs: number;
  /** The sum of what it would add to the running calls. */
  readonly causedMs: number;
}

/**
 * Unless the call must queue, the forecast's `model` then holds each running call's new finishing
 * time.
 */
export function estimateWithBacklog(
  invoker: InvokerState,
  { action, demand, nowMs }: Pick<PlacementRequest, 'action' | 'demand' | 'nowMs'>,
): BacklogEstimate {
  const forecast = invoker.forecastAt(nowMs);
  const { jobs, pace, model } = forecast;
  if (invoker.wouldQueue(action)) {
    const { backlog } = invoker;
    const slots = invoker.slotsFor(action);
    const waitMs = forecast.firstMs + backlog.workMs / slots;
    const ownMs = waitMs + backlog.busyMsOf(action, demand, slots);
    const coldChance = backlog.coldChanceOf(action, slots);
    return { mustQueue: true, coldChance, ownMs, causedMs: 0 };
  }
  const coldChance = invoker.warmSlots(action) > 0 ? 0 : 1;
  const scale = invoker.work.scaleOf(demand);
  const newcomer = {
    weight: action.memoryMb,
    threads: demand.threads,
    startLeftMs: coldChance * scale.start * demand.startMs.value,
    runLeftMs: scale.run * demand.runMs.value,
  };
  const withItMs = pace * model.playOut(jobs, newcomer, forecast);
  const ownMs = pace * model.finishMs[jobs.length]!;
  const causedMs = Math.max(0, withItMs - ownMs - forecast.totalMs);
  return { mustQueue: false, coldChance, ownMs, causedMs };
}
