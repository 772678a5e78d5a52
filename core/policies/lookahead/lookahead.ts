import { DEFAULT_IDLE_LIFETIME_MS } from '../../openwhisk/container-pool';
import { PARALLEL_RUNS, PAUSE_GRACE_MS, RESUME_MS } from '../../openwhisk/invoker-defaults';
import type { InvokerState } from '../../view/invoker-state';
import type { PlacementEstimate } from '../placement-estimate';
import type { PlacementRequest } from '../policy';
import { believedPaces } from './believed-paces';
import { containerValueMs } from './container-value';
import { memoryPressureOf } from './memory-pressure';
import { turnoverMsOf } from './turnover';
import { waitingCostMs } from './waiting-cost';

/** The most that the order of containers which are equally ready may count. */
const ORDER_MS = 3;
/** The doubt where no call contends. Differences of a few times this already decide. */
const LEAST_DOUBT_MS = 0.5;

// These weights were chosen on training traces. They are a part of the inputs' definition.
/** The delay to the calls that are there stands for that to the calls which will come too. */
const CAUSED_WEIGHT = 3;
/** An action's only container is worth something wherever it is put. */
const FIRST_CONTAINER_WEIGHT = 0.6;
/** Of an eviction, for each held call per call in flight: memory is then what all are waiting for. */
const BACKLOG_WEIGHT = 5;
/** Of a start-up on a full cluster, where it takes memory from all the calls that queue behind it. */
const PRESSURE_WEIGHT = 40;
/** The share of a run, for each call in flight per guessed core. */
const UNSEEN_CONTENTION = 0.3;
/** These three are in start-up times. The first is for a cold start in place of a warm one. */
const COLD_MARGIN = 1;
const RUN_BUFFER_PENALTY = 4;
const CROWDED_DOCKER_PENALTY = 0.5;

/** What sending the call to one invoker costs it, the calls that are there, and later ones. */
export interface Prospect {
  readonly costMs: number;
  /** The value of the containers that it would evict. */
  readonly lossMs: number;
  /** The value of the container that it would leave. */
  readonly gainMs: number;
  /** How much less it would cost to wait for a busy container. It may be minus infinity. */
  readonly savedByWaitingMs: number;
}

export interface Lookahead {
  /** One for each candidate. */
  readonly prospects: readonly Prospect[];
  /**
   * How far off the costs may be. They are nearly exact where no call is short of cores, and rough
   * where calls contend.
   */
  readonly doubtMs: number;
}

interface Candidate {
  readonly invoker: InvokerState;
  readonly estimate: PlacementEstimate;
  /** The call's own time there, and the weighted delay to the calls in flight. */
  readonly presentMs: number;
  readonly turnoverMs: number;
}

interface Situation {
  readonly request: PlacementRequest;
  readonly ownContainers: number;
  /** The geometric mean of the candidates' turnovers. */
  readonly horizonMs: number;
  /** The other held calls, for each call in flight. */
  readonly backlog: number;
  readonly pressure: number;
  readonly waitingMs: number;
}

/** Extends each candidate's estimate by what the choice does to later calls. */
export function lookAhead(
  request: PlacementRequest,
  estimates: readonly PlacementEstimate[],
): Lookahead {
  const { candidates, action, demands, holding, nowMs } = request;
  const turnoversMs = candidates.map((invoker) => turnoverMsOf(invoker, nowMs));
  let [meanLogTurnover, callsInFlight, ownCalls] = [0, 0, 0];
  candidates.forEach((invoker, index) => {
    meanLogTurnover += Math.log(turnoversMs[index]!) / candidates.length;
    callsInFlight += invoker.callsInFlight;
    ownCalls += estimates[index]!.ownShare * invoker.callsInFlight;
  });
  const forecastPaces = estimates.map(({ forecast }) => forecast.pace);
  const paces = believedPaces(candidates, forecastPaces, request.demand);
  const situation = {
    request,
    ownContainers: demands.containersOf(action),
    horizonMs: Math.exp(meanLogTurnover),
    backlog: ((holding?.allCalls ?? 1) - 1) / (callsInFlight + 1),
    pressure: memoryPressureOf(request, ownCalls / Math.max(1, callsInFlight)),
    waitingMs: waitingCostMs(request, paces),
  };
  const prospects = candidates.map((invoker, index) => {
    const estimate = estimates[index]!;
    const { ownMs, causedMs, forecast, warm } = estimate;
    // Held calls wait for those that this one delays.
    const presentMs =
      (ownMs * paces[index]!) / forecast.pace +
      CAUSED_WEIGHT * (1 + situation.backlog) * causedMs +
      unseenContentionMs(invoker, request);
    const candidate = { invoker, estimate, presentMs, turnoverMs: turnoversMs[index]! };
    return warm ? warmProspect(candidate, request) : coldProspect(candidate, situation);
  });
  return { prospects, doubtMs: doubtMsOf(request, estimates) };
}

/** Cores that no collector has told may be fewer than is guessed, so it is safer to spread the calls. */
function unseenContentionMs(
  { work: { host }, callsInFlight }: InvokerState,
  { demand }: PlacementRequest,
): number {
  if (host.isSampled) return 0;
  return (UNSEEN_CONTENTION * demand.runMs.value * callsInFlight) / host.cores;
}

function warmProspect(
  { invoker, presentMs, turnoverMs }: Candidate,
  { action, nowMs }: PlacementRequest,
): Prospect {
  const idleMs = invoker.idleMsOf(action, nowMs);
  const isPaused = idleMs >= PAUSE_GRACE_MS;
  // Going back to the container that was last used keeps it running, and lets spare ones be evicted.
  // Where all are paused and none need go, using the oldest keeps each from expiring.
  const isRoomy = turnoverMs >= 0.9 * DEFAULT_IDLE_LIFETIME_MS;
  const rank =
    isPaused && isRoomy ? 1 - idleMs / DEFAULT_IDLE_LIFETIME_MS : Math.log1p(idleMs / 100) / 8;
  const costMs = presentMs + (isPaused ? RESUME_MS : 0) + ORDER_MS * rank;
  return { costMs, lossMs: 0, gainMs: 0, savedByWaitingMs: -Infinity };
}

function coldProspect(
  { invoker, estimate, presentMs, turnoverMs }: Candidate,
  situation: Situation,
): Prospect {
  const { request, ownContainers, backlog, pressure, waitingMs } = situation;
  const startMs = request.demand.startMs.value;
  const { coldChance, mustQueue } = estimate;
  const lossMs = mustQueue
    ? RUN_BUFFER_PENALTY * startMs * coldChance
    : evictionLossMs(invoker, situation);
  const gainMs =
    (ownContainers > 0 ? 1 : FIRST_CONTAINER_WEIGHT) *
    containerValueMs(request.action, ownContainers, turnoverMs, request);
  const crowding = (estimate.forecast.startingCalls / PARALLEL_RUNS) ** 2;
  const costMs =
    presentMs +
    delayToHeldCallsMs(estimate, request) +
    PRESSURE_WEIGHT * pressure * coldChance * startMs +
    CROWDED_DOCKER_PENALTY * crowding * startMs +
    (1 + BACKLOG_WEIGHT * backlog) * lossMs -
    gainMs;
  // Of many cold candidates, one always looks better than a warm one through errors in its estimates.
  const marginMs = COLD_MARGIN * startMs;
  return { costMs: costMs + marginMs, lossMs, gainMs, savedByWaitingMs: costMs - waitingMs };
}

/**
 * On busy cores a start-up takes the CPU that the held calls are waiting for. Left out, each start
 * lengthens the queue that calls for the next, and a cluster that could keep up never does.
 */
function delayToHeldCallsMs(
  { coldChance, forecast: { wantedCores, outsideThreads, cores } }: PlacementEstimate,
  { demand, holding, usableCount }: PlacementRequest,
): number {
  const takenCores = Math.min(1, wantedCores + outsideThreads + 1 - cores);
  if (!holding || takenCores <= 0) return 0;
  const extraMs = Math.max(0, demand.startMs.value - demand.runMs.value);
  return (coldChance * takenCores * extraMs * (holding.allCalls - 1)) / (cores * usableCount);
}

function evictionLossMs(invoker: InvokerState, { request, horizonMs }: Situation): number {
  let lossMs = 0;
  for (const { action } of invoker.victimsFor(request.action)) {
    const others = request.demands.containersOf(action) - 1;
    lossMs += containerValueMs(action, others, horizonMs, request);
  }
  return lossMs;
}

/** It grows with the contention that the call would meet, and with the load that may yet bring some. */
function doubtMsOf({ demand }: PlacementRequest, estimates: readonly PlacementEstimate[]): number {
  const { runMs, startMs, threads } = demand;
  let [contentionMs, load] = [0, 0];
  for (const { ownMs, causedMs, warm, forecast } of estimates) {
    const { pace, cores, wantedCores, outsideThreads } = forecast;
    const aloneMs =
      pace * (runMs.value * Math.max(1, threads / cores) + (warm ? 0 : startMs.value));
    contentionMs += (Math.max(0, ownMs - aloneMs) + causedMs) / estimates.length;
    load += Math.min(1, (wantedCores + outsideThreads) / cores) / estimates.length;
  }
  // The chance that later calls take its core stays small until the cores are nearly all busy.
  return LEAST_DOUBT_MS + contentionMs / 2 + load ** 4 * runMs.value * Math.min(1, threads);
}
