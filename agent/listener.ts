import type { PlaceCommand } from '../core/scheduling/commands';
import type { PolicyDefinition } from '../core/policies/policy';
import type { TrackedCall } from '../core/view/tracked-call';

/** Hears what the active agent does. It runs between decisions, so it must be quick. */
export interface AgentListener {
  /** After the answer has gone. `decisionMs` runs from reading the event that led to it. */
  onDecision?(command: PlaceCommand, policy: PolicyDefinition, decisionMs: number): void;
  /** A controller has said where a call went, by our answer or not. */
  onPlaced?(call: Readonly<TrackedCall>): void;
  /** A call has ended, and its timing record has come or been given up. */
  onSettled?(call: Readonly<TrackedCall>): void;
}
