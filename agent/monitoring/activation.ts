import type { InvokerSnapshot } from '../../core/scheduling/commands';
import type { Acknowledgement } from '../../core/view/tracked-call';

export const ACTIVATION_VERSION = 1;

/** What the agent remembers of one call; see docs/formats.md. A part is null until it happens. */
export interface Activation {
  readonly id: string;
  readonly action: string;
  /** When it was decided or else placed, on the agent's steady clock. */
  readonly atMs: number;
  readonly decision: RecordedDecision | null;
  readonly placement: Placement | null;
  readonly ending: Ending | null;
}

export interface RecordedDecision {
  readonly policy: string;
  readonly shadow: boolean;
  /** Whether the action's usual place won because the scores were much alike. */
  readonly usualPlace: boolean;
  readonly decisionMs: number;
  readonly heldMs: number;
  readonly usableInvokers: number;
  readonly scoredInvokers: number;
  /** Best first. */
  readonly ranked: readonly RankedInvoker[];
  /** A network's inputs that differ most between the first two, the largest difference first. */
  readonly inputs: readonly InputDifference[];
}

export interface RankedInvoker extends InvokerSnapshot {
  readonly invoker: number;
}

export interface InputDifference {
  readonly name: string;
  readonly winner: number;
  readonly runnerUp: number;
}

export interface Placement {
  readonly invoker: number;
  readonly fallback: string | null;
  /** Only if it followed a standing answer. */
  readonly standing?: true;
  readonly waitedMs: number;
}

export interface Ending {
  readonly outcome: Acknowledgement;
  readonly completionMs: number;
  readonly guessedCold: boolean;
  readonly timing: {
    readonly waitMs: number;
    readonly initMs: number;
    readonly runMs: number;
    readonly statusCode: number;
  } | null;
}
