import type { PlaceCommand } from '../core/scheduling/commands';
import type { PolicyDefinition } from '../core/policies/policy';
import type { TrackedCall } from '../core/view/tracked-call';
import type { AgentListener } from './listener';
import { decisionLine, outcomeLine } from './trajectory-records';

/** Publishes the trajectory records of a policy on trial, for the command that runs the trial. */
export class TrialFeed implements AgentListener {
  constructor(
    private readonly isOnTrial: () => boolean,
    private readonly publish: (line: string) => void,
  ) {}

  onDecision(command: PlaceCommand, policy: PolicyDefinition): void {
    if (this.isOnTrial()) this.publish(decisionLine(command, policy));
  }

  onSettled(call: Readonly<TrackedCall>): void {
    if (this.isOnTrial()) this.publish(outcomeLine(call));
  }
}
