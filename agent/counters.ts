import type { Logger } from '../adapters/process/logger';
import { ReasonCounts } from '../adapters/process/reason-counts';
import type { EventOf } from '../core/protocol/events';
import type { PoolChange } from '../core/protocol/pool-reports';
import { ROLLOUT_FALLBACKS } from '../core/protocol/rollout';
import { wasCold, type TrackedCall } from '../core/view/tracked-call';

/** A pool changes while a command is on its way, so these refusals are no fault. */
const RACES = ['gone', 'busy', 'enough', 'no-room', 'queue', 'not-following', 'outdated'];

/** What has happened since this agent finished replaying the stream. */
export class AgentCounters {
  answers = 0;
  shadowDecisions = 0;
  holds = 0;
  placedByAgent = 0;
  /** Of those, the calls that the agent was not asked about. */
  placedByStandingAnswer = 0;
  /** The calls that the roll-out gave to OpenWhisk, and those that it had to take. */
  plannedFallbacks = 0;
  unplannedFallbacks = 0;
  snapshotRequests = 0;
  samples = 0;
  timingRecords = 0;
  /** Calls whose timing record confirmed, or refuted, the view's guess of cold or warm. */
  rightWarmGuesses = 0;
  wrongWarmGuesses = 0;
  coldStarts = 0;
  /** From the invokers that report their pools. Stem cells are no preparations. */
  preparations = 0;
  unusedPreparations = 0;
  evictions = 0;
  /** The latest calls in a row that ended without a timing record. */
  callsWithoutTiming = 0;
  readonly fallbacks: ReasonCounts;
  readonly declined: ReasonCounts;
  readonly dropped: ReasonCounts;
  readonly ignoredAnnotations: ReasonCounts;
  readonly refusedCommands: ReasonCounts;

  constructor(logger: Logger) {
    this.fallbacks = new ReasonCounts(
      logger,
      'a controller placed a call by itself',
      ROLLOUT_FALLBACKS,
    );
    this.declined = new ReasonCounts(logger, 'could not rank the invokers for a call');
    this.dropped = new ReasonCounts(logger, 'dropped a message');
    this.ignoredAnnotations = new ReasonCounts(logger, 'an action has a bad annotation');
    this.refusedCommands = new ReasonCounts(logger, 'an invoker dropped a command', RACES);
  }

  countPlacement({ fallback, action, standing }: EventOf<'placed'>): void {
    for (const name of action.wishes?.ignored ?? []) this.ignoredAnnotations.add(name, action.name);
    if (standing) this.placedByStandingAnswer++;
    if (fallback === null) return void this.placedByAgent++;
    this.fallbacks.add(fallback);
    this[ROLLOUT_FALLBACKS.includes(fallback) ? 'plannedFallbacks' : 'unplannedFallbacks']++;
  }

  countPoolChange(change: PoolChange): void {
    if (change.is === 'preparing' && change.reason !== 'stem-cell') this.preparations++;
    if (change.is === 'gone' && change.unused) this.unusedPreparations++;
    if (change.is === 'gone' && change.loss === 'evicted') this.evictions++;
    const refusals = change.is === 'alive' ? change.refusals : undefined;
    for (const [reason, count] of Object.entries(refusals ?? {})) {
      this.refusedCommands.add(reason, undefined, count);
    }
  }

  countOutcome(call: Readonly<TrackedCall>): void {
    const isCold = wasCold(call);
    this.callsWithoutTiming = isCold === undefined ? this.callsWithoutTiming + 1 : 0;
    if (isCold === undefined) return;
    if (isCold) this.coldStarts++;
    this[isCold === call.guessedCold ? 'rightWarmGuesses' : 'wrongWarmGuesses']++;
  }
}
