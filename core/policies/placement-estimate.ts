import type { FunctionDemand } from '../view/function-demands';
import type { InvokerForecast } from '../view/invoker-forecast';
import type { InvokerState } from '../view/invoker-state';
import type { PlacementRequest } from './policy';

/** What would happen if the call went to one invoker, and no other call came. */
export interface PlacementEstimate {
  readonly warm: boolean;
  readonly mustQueue: boolean;
  readonly coldChance: number;
  /** In the run buffer. */
  readonly waitMs: number;
  /** Until its result: waiting, start-up and run, as slowed by the calls already there. */
  readonly ownMs: number;
  /** The sum of what it would add to those calls. */
  readonly causedMs: number;
  /** Of the calls in flight there, those of its own function. */
  readonly ownShare: number;
  readonly forecast: InvokerForecast;
}

export function estimatePlacement(
  invoker: InvokerState,
  request: PlacementRequest,
): PlacementEstimate {
  const { action, demand, nowMs } = request;
  const forecast = invoker.forecastAt(nowMs);
  const { jobs, pace, totalMs, model } = forecast;
  const mustQueue = invoker.wouldQueue(action);
  const warm = !mustQueue && invoker.warmSlots(action) > 0;
  const ownShare = ownShareOf(invoker, forecast, demand);
  // A queued call takes over the container that frees, which is warm if it is of its function.
  const coldChance = warm ? 0 : mustQueue ? 1 - ownShare : 1;
  const scale = invoker.work.scaleOf(demand);
  const { newcomer } = model;
  newcomer.weight = action.memoryMb;
  newcomer.threads = demand.threads;
  newcomer.startLeftMs = coldChance * scale.start * demand.startMs.value;
  newcomer.runLeftMs = scale.run * demand.runMs.value;
  const withItMs = pace * model.playOut(jobs, newcomer, forecast);
  const busyMs = pace * model.finishMs[jobs.length]!;
  const waitMs = mustQueue ? runBufferWaitMs(invoker, forecast) : 0;
  const causedMs = Math.max(0, withItMs - busyMs - totalMs);
  const ownMs = waitMs + busyMs;
  return { warm, mustQueue, coldChance, waitMs, ownMs, causedMs, ownShare, forecast };
}

/** The call's own time there, plus the delay that it would cause. */
export function costMsOn(invoker: InvokerState, request: PlacementRequest): number {
  const { ownMs, causedMs } = estimatePlacement(invoker, request);
  return ownMs + causedMs;
}

function ownShareOf(
  invoker: InvokerState,
  { jobs }: InvokerForecast,
  demand: FunctionDemand,
): number {
  let own = 0;
  for (const job of jobs) if (job.demand === demand) own++;
  for (const queued of invoker.queuedDemands) if (queued === demand) own++;
  return own / Math.max(1, jobs.length + invoker.queuedDemands.length);
}

/** The containers serve the run buffer in turn, each as slowed as the running calls are now. */
function runBufferWaitMs(
  { queuedDemands, callsInFlight }: InvokerState,
  forecast: InvokerForecast,
): number {
  const { jobs, totalMs, firstMs } = forecast;
  if (jobs.length === 0) return 0;
  let aloneMs = 0;
  for (const job of jobs) aloneMs += job.startLeftMs + job.runLeftMs;
  let queuedMs = 0;
  for (const { startMs, runMs } of queuedDemands) queuedMs += startMs.value + runMs.value;
  const ahead = callsInFlight - jobs.length;
  const eachMs = (totalMs / aloneMs) * (queuedMs / queuedDemands.length || aloneMs / jobs.length);
  const firstRoundShare = Math.min(1, ahead / jobs.length);
  const firstRoundMs = firstMs + firstRoundShare * (forecast.lastMs - firstMs);
  return firstRoundMs + (Math.max(0, ahead - jobs.length) * eachMs) / jobs.length;
}
