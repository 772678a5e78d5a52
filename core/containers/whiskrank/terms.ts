import { mean } from '../../../lib/statistics';
import { TRAVEL_MS } from '../../policies/lookahead/container-value';
import type { KeepTerms } from '../../protocol/containers';
import type { Action } from '../../protocol/controller-messages';
import type { FunctionDemand } from '../../view/function-demands';
import type { Appointment } from './appointments';
import type { Habits } from './habits';
import { LONGEST_GAP_MS } from './next-call';

/** A new container must be this much cheaper than what it displaces, or the two would take turns. */
export const DISPLACEMENT_MARGIN = 2;
/** Only a container without terms goes sooner. */
export const ABOVE_ANY_COST = 1e300;
/** A cold start counts for this much beside its own time, which stem cells can make very short. */
const COLD_START_CHARGE_MS = 500;
/** A timer of a second may be late by a second, and a start-up by as much as it takes. */
const LEAD = { ms: 1000, startUps: 2 };
/** A few gaps say little, so calls at random times count as this many more. */
const RANDOM_GAPS = 2;

/**
 * The memory and time that go into keeping a container, for each millisecond of delay that it saves.
 * All of the keeper's costs are in this unit, so containers and stem cells compete for the same room.
 */
export function costOf({ memoryMb }: Action, demand: FunctionDemand, waitMs: number): number {
  return (memoryMb * waitMs) / (demand.startMs.value + COLD_START_CHARGE_MS);
}

/** How long before a call its container is started. */
export function leadMsOf({ startMs }: FunctionDemand): number {
  return LEAD.ms + LEAD.startUps * (startMs.value + COLD_START_CHARGE_MS);
}

/** For the container that the action's next call will take. */
export function leadTermsOf(
  { action, forecast }: Habits,
  demand: FunctionDemand,
  worthOf: (appointment: Appointment) => number,
): KeepTerms {
  const { agesMs, waitsMs } = forecast.waitsPerCall(worthOf, leadMsOf(demand));
  const costs = waitsMs.map((waitMs) => costOf(action, demand, waitMs));
  return { agesMs, costs, lifetimeMs: LONGEST_GAP_MS, shiftMs: 0 };
}

/**
 * For its other containers, which get a call only when calls overlap. The longer one has waited, the
 * more of the others it takes to reach it.
 */
export function spareTermsOf(
  { action, gapsMs }: Habits,
  demand: FunctionDemand,
  worth: number,
  runningWaitMs: number,
): KeepTerms {
  const busyMs = demand.runMs.value + TRAVEL_MS;
  const gapMs = mean(gapsMs) || LONGEST_GAP_MS;
  const overlaps =
    gapsMs.filter((ms) => ms < busyMs).length - RANDOM_GAPS * Math.expm1(-busyMs / gapMs);
  const waitMs = (gapMs * (gapsMs.length + RANDOM_GAPS)) / overlaps;
  const runningMs = waitMs < runningWaitMs ? ([[0, runningWaitMs - waitMs]] as const) : undefined;
  return { ...waitingTermsOf(action, demand, waitMs, worth), runningMs };
}

/** For a container whose call is expected after `waitMs`, and ever less the longer it has not come. */
export function waitingTermsOf(
  action: Action,
  demand: FunctionDemand,
  waitMs: number,
  worth = 1,
): KeepTerms {
  const agesMs = [0, LONGEST_GAP_MS];
  const costs = agesMs.map((ageMs) => costOf(action, demand, waitMs + ageMs) / worth);
  return { agesMs, costs, lifetimeMs: LONGEST_GAP_MS, shiftMs: 0 };
}
