import type { Logger } from '../adapters/process/logger';
import { ReasonCounts } from '../adapters/process/reason-counts';
import type { EventOf } from '../core/protocol/events';
import { ROLLOUT_FALLBACKS } from '../core/protocol/rollout';
import type { TrackedCall } from '../core/view/tracked-call';

/** What has happened since this agent finished replaying the stream. */
export class AgentCounters {
  answers = 0;
  shadowDecisions = 0;
  holds = 0;
  placedByAgent = 0;
  snapshotRequests = 0;
  samples = 0;
  timingRecords = 0;
  /** Calls whose timing record confirmed, or refuted, the view's guess of cold or warm. */
  rightWarmGuesses = 0;
  wrongWarmGuesses = 0;
  coldStarts = 0;
  /** The latest calls in a row that ended without a timing record. */
  callsWithoutTiming = 0;
  readonly fallbacks: ReasonCounts;
  readonly declined: ReasonCounts;
  readonly dropped: ReasonCounts;
  readonly ignoredAnnotations: ReasonCounts;

  constructor(logger: Logger) {
    this.fallbacks = new ReasonCounts(
      logger,
      'a controller placed a call by itself',
      ROLLOUT_FALLBACKS,
    );
    this.declined = new ReasonCounts(logger, 'could not rank the invokers for a call');
    this.dropped = new ReasonCounts(logger, 'dropped a message');
    this.ignoredAnnotations = new ReasonCounts(logger, 'an action has a bad annotation');
  }

  countPlacement({ fallback, action }: EventOf<'placed'>): void {
    for (const name of action.wishes?.ignored ?? []) this.ignoredAnnotations.add(name, action.name);
    if (fallback === null) this.placedByAgent++;
    else this.fallbacks.add(fallback);
  }

  countOutcome({ timing, guessedCold }: Readonly<TrackedCall>): void {
    this.callsWithoutTiming = timing ? 0 : this.callsWithoutTiming + 1;
    if (!timing) return;
    const wasCold = timing.initMs > 0;
    if (wasCold) this.coldStarts++;
    this[wasCold === guessedCold ? 'rightWarmGuesses' : 'wrongWarmGuesses']++;
  }
}
