import type { Acknowledgement } from './view/tracked-call';

/** One JSON record a line; see docs/architecture.md. Times are on Redis's clock. */
export const TRAJECTORY_VERSION = 1;

export interface DecisionRecord {
  readonly v: typeof TRAJECTORY_VERSION;
  readonly type: 'decision';
  readonly atMs: number;
  readonly callId: string;
  readonly controller: string;
  readonly action: string;
  /** True if the ranking was only recorded, and OpenWhisk placed the call. */
  readonly shadow: boolean;
  readonly policy: string;
  /** The model file's SHA-256. Null for a heuristic, as are `featureSet` and `features`. */
  readonly model: string | null;
  readonly featureSet: string | null;
  readonly candidates: readonly number[];
  /** Base64 of little-endian float32, a row for each candidate. */
  readonly features: string | null;
  readonly scores: readonly number[];
  readonly ranked: readonly number[];
}

export interface OutcomeRecord {
  readonly v: typeof TRAJECTORY_VERSION;
  readonly type: 'outcome';
  readonly callId: string;
  readonly action: string;
  /** Where the call really went. */
  readonly invoker: number;
  readonly fallback: string | null;
  readonly waitedMs: number;
  readonly placedAtMs: number;
  readonly completedAtMs: number;
  readonly outcome: Acknowledgement;
  readonly guessedCold: boolean;
  /** From Kafka's `events` topic, if its record came. */
  readonly timing: {
    readonly invoker: number;
    readonly waitMs: number;
    readonly initMs: number;
    readonly runMs: number;
    readonly statusCode: number;
  } | null;
}
