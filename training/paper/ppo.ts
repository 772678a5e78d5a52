import { variance } from '../../lib/statistics';
import { AdamW, type AdamWSettings } from '../network/adam-w';
import type { Batch } from '../ppo/batch';
import { baselinesOf, policyLoss, valueLoss } from '../ppo/ppo';
import type { TrainableNetwork } from '../network/trainable-network';

export interface PpoSettings extends AdamWSettings {
  /** Passes over a batch, each one step of the optimiser. */
  readonly epochs: number;
  /** How far a choice's probability ratio may move from 1 before its gradient stops. */
  readonly clip: number;
}

/** From the last epoch, but for the explained variance, which is from before the first. */
export interface UpdateDiagnostics {
  readonly policyLoss: number;
  readonly valueLoss: number;
  readonly entropy: number;
  readonly divergence: number;
  readonly clippedShare: number;
  readonly explainedVariance: number;
}

/** PPO-clip, as in FaaSRank's algorithm 1. */
export class Ppo {
  private readonly actorOptimiser: AdamW;
  private readonly criticOptimiser: AdamW;

  constructor(
    private readonly actor: TrainableNetwork,
    private readonly critic: TrainableNetwork,
    private readonly settings: PpoSettings,
  ) {
    this.actorOptimiser = new AdamW(actor.mlp.parameters, settings);
    this.criticOptimiser = new AdamW(critic.mlp.parameters, settings);
  }

  /** `returns` has one entry for each decision, of a size near 1. */
  async update(batch: Batch, returns: Float64Array): Promise<UpdateDiagnostics> {
    const { features, rows } = batch;
    const baselines = baselinesOf(batch, await this.critic.score(features, rows));
    const advantages = returns.map((value, index) => value - baselines[index]!);
    for (let epoch = 1; ; epoch++) {
      const scores = await this.actor.score(features, rows);
      const ofActor = policyLoss(batch, scores, advantages, this.settings.clip);
      this.actorOptimiser.descend(await this.actor.gradient(features, ofActor.gradient));

      const ofCritic = valueLoss(batch, await this.critic.score(features, rows), returns);
      this.criticOptimiser.descend(await this.critic.gradient(features, ofCritic.gradient));

      if (epoch < this.settings.epochs) continue;
      return {
        policyLoss: ofActor.loss,
        valueLoss: ofCritic.loss,
        entropy: ofActor.entropy,
        divergence: ofActor.divergence,
        clippedShare: ofActor.clippedShare,
        explainedVariance: 1 - variance(advantages) / (variance(returns) || 1),
      };
    }
  }
}
