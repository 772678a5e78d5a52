import type { CallResult } from '../../core/call-result';
import type { Environment, EpisodeKey } from '../../core/environment';
import type { FeatureSet } from '../../core/features/feature-set';
import { BatchingScorer } from '../../core/policies/batching-scorer';
import { NetworkPolicy, type Scorer } from '../../core/policies/network';
import { ExploringPolicy, type Decision } from '../exploring-policy';

export interface Rollout {
  readonly decisions: Decision[];
  readonly calls: CallResult[];
}

/** Runs episodes side by side, with one call of the network for a decision of each. */
export class Rollouts {
  private readonly batcher: BatchingScorer;
  private readonly network: NetworkPolicy;

  constructor(
    private readonly environment: Environment,
    featureSet: FeatureSet,
    actor: Scorer,
  ) {
    this.batcher = new BatchingScorer(actor);
    this.network = new NetworkPolicy(featureSet, this.batcher);
  }

  explore(keys: readonly EpisodeKey[]): Promise<Rollout[]> {
    return this.batcher.runTogether(
      keys.map((key) => async () => {
        const decisions: Decision[] = [];
        const calls = await this.environment.runEpisode(
          {
            name: 'exploring',
            create: (random) => new ExploringPolicy(this.network, random, decisions),
          },
          key,
        );
        return { decisions, calls };
      }),
    );
  }

  /** As in service: always the highest score. */
  exploit(keys: readonly EpisodeKey[]): Promise<CallResult[][]> {
    const policy = { name: 'network', create: () => this.network };
    return this.batcher.runTogether(
      keys.map((key) => () => this.environment.runEpisode(policy, key)),
    );
  }
}
