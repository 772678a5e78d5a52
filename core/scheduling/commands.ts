import type { PlacementRequest, Scoring } from '../policies/policy';
import type { EventOf } from '../protocol/events';

export type DeclineReason = 'no-usable-invoker' | 'bad-scores' | 'policy-error' | 'guard';

/** Answers a call, or releases one that is held. */
export interface PlaceCommand {
  readonly type: 'place';
  readonly arrival: EventOf<'arrived'>;
  /** Invoker ids, best first. */
  readonly ranked: readonly number[];
  /** For how long the first also holds for the action's next calls. */
  readonly standsMs?: number;
  readonly request: PlacementRequest;
  readonly scoring: Scoring;
  /** One for each of `ranked`, if the scheduler was asked to explain itself. */
  readonly snapshots: readonly InvokerSnapshot[] | undefined;
}

/** An invoker's score and state at the moment of a decision. */
export interface InvokerSnapshot {
  readonly score: number;
  readonly warmSlots: number;
  readonly callsInFlight: number;
  readonly unreservedMb: number;
}

/** A `place` or `decline` follows within the call's `holdWithinMs`. */
export interface HoldCommand {
  readonly type: 'hold';
  readonly arrival: EventOf<'arrived'>;
  /** For a plugin that can no longer hold it. */
  readonly ranked: readonly number[];
}

/** Tells the controller at once to place the call itself. */
export interface DeclineCommand {
  readonly type: 'decline';
  readonly arrival: EventOf<'arrived'>;
  readonly reason: DeclineReason;
  readonly detail: string;
}

/** Asks for a `wake` event at this time, in place of any that was asked for before. */
export interface WakeCommand {
  readonly type: 'wake';
  readonly atMs: number;
}

export interface RequestSnapshotCommand {
  readonly type: 'request-snapshot';
  readonly controller: string;
}

export interface RequestListingCommand {
  readonly type: 'request-listing';
  readonly invoker: number;
}

export type Answer = PlaceCommand | HoldCommand | DeclineCommand;
export type Command = Answer | WakeCommand | RequestSnapshotCommand | RequestListingCommand;
