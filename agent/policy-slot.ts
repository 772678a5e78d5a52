import { Guard } from '../core/scheduling/guard';
import { Exploring } from '../core/policies/exploring';
import { OnProbation } from '../core/policies/on-probation';
import type { Policy, PolicyDefinition } from '../core/policies/policy';
import type { Trial } from '../core/protocol/swap';
import { Random } from '../lib/random';

export interface SlotSettings {
  /** 0 for no guard. */
  readonly guardRatio: number;
  /** The share of a network's choices that are drawn. */
  readonly exploration?: number;
}

/** The policy in service and its guard. Change it only between decisions. */
export class PolicySlot {
  definition!: PolicyDefinition;
  policy!: Policy;
  guard: Guard | undefined;
  trial: Trial | undefined;

  constructor(
    readonly configured: PolicyDefinition,
    private readonly settings: SlotSettings,
    private readonly onChange: () => void,
  ) {
    this.fill(configured, create(configured));
  }

  /**
   * If the newcomer ever fails at a call, the configured policy answers that call and takes over
   * for good.
   */
  swapTo(
    newcomer: PolicyDefinition,
    trial: Trial | undefined,
    onFailure: (reason: string) => void,
  ): void {
    const { configured } = this;
    const reserve = create(configured);
    const fallBack = (reason: string): void => {
      this.fill(configured, reserve);
      this.onChange();
      onFailure(reason);
    };
    const isBack = newcomer === configured;
    const policy = isBack ? reserve : new OnProbation(create(newcomer), reserve, fallBack);
    this.fill(newcomer, policy, trial);
    this.onChange();
  }

  private fill(definition: PolicyDefinition, policy: Policy, trial?: Trial): void {
    const { guardRatio } = this.settings;
    const { exploration = 0 } = trial ?? this.settings;
    const explores = definition.model && exploration > 0;
    this.definition = definition;
    this.trial = trial;
    this.policy = explores ? new Exploring(policy, exploration, new Random(Date.now())) : policy;
    this.guard = guardRatio > 0 && trial?.guarded !== false ? new Guard(guardRatio) : undefined;
  }
}

function create(definition: PolicyDefinition): Policy {
  return definition.create(new Random(Date.now()));
}
