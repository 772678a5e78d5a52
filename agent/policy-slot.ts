import { Guard } from '../core/guard';
import { OnProbation } from '../core/policies/on-probation';
import type { Policy, PolicyDefinition } from '../core/policies/policy';
import { Random } from '../core/random';

/** The policy in service and its guard. Change it only between decisions. */
export class PolicySlot {
  definition!: PolicyDefinition;
  policy!: Policy;
  guard: Guard | undefined;

  constructor(
    readonly configured: PolicyDefinition,
    private readonly guardRatio: number,
    private readonly onChange: () => void,
  ) {
    this.fill(configured, create(configured));
  }

  /** If the newcomer ever fails at a call, the configured policy answers it, and stays. */
  swapTo(newcomer: PolicyDefinition, onFailure: (reason: string) => void): void {
    const { configured } = this;
    const reserve = create(configured);
    const fallBack = (reason: string): void => {
      this.fill(configured, reserve);
      this.onChange();
      onFailure(reason);
    };
    const isBack = newcomer === configured;
    this.fill(newcomer, isBack ? reserve : new OnProbation(create(newcomer), reserve, fallBack));
    this.onChange();
  }

  private fill(definition: PolicyDefinition, policy: Policy): void {
    if (this.definition !== this.configured) this.definition?.release?.();
    this.definition = definition;
    this.policy = policy;
    this.guard = this.guardRatio > 0 ? new Guard(this.guardRatio) : undefined;
  }
}

function create(definition: PolicyDefinition): Policy {
  return definition.create(new Random(Date.now()));
}
