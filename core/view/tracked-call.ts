import type { Container } from '../openwhisk/container-pool';
import type { Action, ExperimentWindow } from '../protocol/controller-messages';
import type { TimingRecord } from '../protocol/timing-record';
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
