import type { Container } from '../openwhisk/container-pool';
import type { Action, ExperimentWindow } from '../protocol/controller-messages';
import { FIRST_FATAL_STATUS, type TimingRecord } from '../protocol/timing-record';
import type { GuessBasis } from './departed-containers';
import type { RunningJob } from './running-job';

const NO_VICTIMS: readonly Container[] = [];

export type CallStage =
  /** We have answered, and the controller has not yet said where the call went. */
  | 'provisional'
  /** Believed to wait in the invoker's run buffer. */
  | 'queued'
  | 'running'
  /** Its slot is free, and its timing record may still come. */
  | 'completed';

export type Acknowledgement = 'ok' | 'system-error' | 'forced';

/** One call as the controller reports it, with what the view infers about it. */
export class TrackedCall {
  stage: CallStage = 'provisional';
  /** Time spent in the plugin before it was placed. */
  waitedMs = 0;
  /**
   * From its arrival. The view does not work it out; an observer sets it as the call is admitted.
   */
  deadlineMs = Infinity;
  /** What it adds to its invoker's backlog while it is queued. */
  queuedWorkMs = 0;
  fallback: string | null = null;
  /** The plugin placed it by a standing answer, without asking. */
  isStanding = false;
  experiment: ExperimentWindow | undefined = undefined;
  /** When it is believed to have got a container. */
  startedAtMs: number;
  completedAtMs: number | undefined = undefined;
  acknowledgement: Acknowledgement | undefined = undefined;
  container: Container | undefined = undefined;
  guessedCold = false;
  /** Its invoker has said so. One that waited for a container being prepared has no `initTime`. */
  isReportedCold = false;
  /** Set only if it had no timing record, and its ack showed how it started. */
  wasColdByAck: boolean | undefined = undefined;
  basis: GuessBasis | undefined = undefined;
  /** What its cold start is believed to have evicted. */
  victims = NO_VICTIMS;
  /** Its invoker was away or stalled meanwhile, so its wait says nothing of its function. */
  isDisturbed = false;
  /** The time of its placement or completion is a guess, so nothing is learned from it. */
  isMistimed = false;
  job: RunningJob | undefined = undefined;
  timing: TimingRecord | undefined = undefined;

  constructor(
    readonly callId: string,
    readonly controller: string,
    readonly action: Action,
    readonly invokerId: number,
    public placedAtMs: number,
    /** When to stop waiting for news of it. */
    public expiresAtMs: number,
  ) {
    this.startedAtMs = placedAtMs;
  }
}

/** From the plugin's receipt of a completed call until its acknowledgement. */
export function completionMsOf(call: Readonly<TrackedCall>): number {
  return call.waitedMs + Math.max(0, call.completedAtMs! - call.placedAtMs);
}

/** All of its completion time but its run. Undefined without a timing record. */
export function addedDelayMsOf(call: Readonly<TrackedCall>): number | undefined {
  return call.timing && Math.max(0, completionMsOf(call) - call.timing.runMs);
}

/** Undefined without a timing record, so that shares of cold starts are of the calls with one. */
export function wasCold({ timing, isReportedCold }: Readonly<TrackedCall>): boolean | undefined {
  return timing && (timing.initMs > 0 || isReportedCold);
}

/** Whose fault it is that a call failed. An error that the action chose to return is no failure. */
export function failureOf(call: Readonly<TrackedCall>): 'action' | 'platform' | undefined {
  const statusCode = call.timing?.statusCode ?? 0;
  if (call.acknowledgement !== 'ok' || statusCode > FIRST_FATAL_STATUS) return 'platform';
  return statusCode === FIRST_FATAL_STATUS ? 'action' : undefined;
}
