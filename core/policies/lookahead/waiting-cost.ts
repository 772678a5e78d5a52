import type { InvokerForecast } from '../../view/invoker-forecast';
import type { RunningJob } from '../../view/running-job';
import type { PlacementRequest } from '../policy';
import { lastTurnMs } from '../warm-wait';
import { TRAVEL_MS } from './container-value';

/** A wait is less certain than a start-up, and an overrun is noticed only late. */
const WAIT_WEIGHT = 1.4;

/**
 * The time until the last of the function's held calls would have its result, if all waited for its
 * busy containers. It is infinite if there is none to wait for. `paces` has one for each candidate.
 */
export function waitingCostMs(request: PlacementRequest, paces: readonly number[]): number {
  const { candidates, action, demand, demands, holding, nowMs } = request;
  if (!holding || demands.containersOf(action) === 0) return Infinity;
  const freeMs: number[] = [];
  let [slowdowns, believedSlowdowns] = [0, 0];
  const add = (job: RunningJob, slowdown: number, correction: number): void => {
    freeMs.push(slowdown * leftMsOf(job) + TRAVEL_MS / 2);
    slowdowns += slowdown;
    believedSlowdowns += correction * slowdown;
  };
  for (const [place, invoker] of candidates.entries()) {
    // A container that frees there goes to the run buffer.
    if (invoker.queuedDemands.length > 0 || !invoker.mayBeRunning(demand)) continue;
    const forecast = invoker.forecastAt(nowMs);
    const correction = paces[place]! / forecast.pace;
    forecast.jobs.forEach((job, index) => {
      if (job.demand !== demand) return;
      add(job, forecast.finishMs[index]! / (job.startLeftMs + job.runLeftMs), correction);
    });
    for (const job of forecast.unplayedJobs) {
      if (job.demand === demand) add(job, roughSlowdownOf(job, forecast), correction);
    }
  }
  if (freeMs.length === 0) return Infinity;
  const runMs = (demand.runMs.value * slowdowns) / freeMs.length;
  const waitMs = lastTurnMs(freeMs, runMs + TRAVEL_MS, holding.ownCalls);
  // Its own run is counted as it is for a cold start, or an error in a pace would decide between them.
  return WAIT_WEIGHT * waitMs + (runMs * believedSlowdowns) / slowdowns;
}

/** The more a function's run times spread, the less its time so far says of the rest. */
function leftMsOf({ demand, startLeftMs, runLeftMs, runDoneMs }: RunningJob): number {
  const spread = Math.min(1, demand.runMs.yardstick.spread);
  const ofLongTailMs = Math.max(demand.runMs.value, runDoneMs / 2);
  return startLeftMs + (1 - spread) * runLeftMs + spread * ofLongTailMs;
}

function roughSlowdownOf({ threads }: RunningJob, forecast: InvokerForecast): number {
  const { pace, wantedCores, outsideThreads, cores } = forecast;
  return pace * Math.max(1, (Math.min(1, threads) * (wantedCores + outsideThreads)) / cores);
}
