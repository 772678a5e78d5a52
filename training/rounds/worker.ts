import { meanFctMs, type CallResult } from '../../core/episodes/call-result';
import type { Environment } from '../../core/episodes/environment';
import { BatchingScorer } from '../../core/policies/batching-scorer';
import { Hiku } from '../../core/policies/hiku';
import { NetworkPolicy } from '../../core/policies/network';
import type { PolicyDefinition } from '../../core/policies/policy';
import { Random } from '../../lib/random';
import { mean } from '../../lib/statistics';
import { batchOf, type Batch } from '../ppo/batch';
import { ExploringPolicy, type Decision } from '../ppo/exploring-policy';
import { policyLoss, type PolicyLoss } from '../ppo/ppo';
import { TrainableNetwork } from '../network/trainable-network';
import { costShare, figuresOf, type Figures } from '../objective';
import { creditsOf } from './advantages';
import { objectiveLedgers } from './objective-costs';
import { featureSetOf, mayHold, networkOf, type RoundPreset } from './preset';

const YARDSTICK: PolicyDefinition = { name: 'hiku', create: (random) => new Hiku(random) };

export interface Assignment {
  readonly workload: number;
  readonly runs: number;
}

export interface Exploration {
  readonly meanFctMs: number;
  readonly explainedVariance: number;
}

/** Of one workload's part of a minibatch: means over its decisions, and the weights' gradient. */
export type Slope = PolicyLoss;

/**
 * The work of training that can be shared out. Every result is a list with an entry for each
 * workload, which does not depend on the others, so any number of workers train the same model.
 */
export interface Worker {
  /** Runs the workloads, and keeps their decisions for `slopes`. */
  explore(parameters: Float32Array, assignments: Assignment[]): Promise<Exploration[]>;
  slopes(parameters: Float32Array, minibatch: number): Promise<Slope[]>;
  /** As in service: the cost as a share of Hiku's. */
  validate(parameters: Float32Array, workloads: number[]): Promise<number[]>;
}

interface Minibatch {
  readonly batch: Batch;
  readonly advantages: readonly number[];
}

/** Runs its episodes side by side, with one call of the network for a decision of each. */
export class LocalWorker implements Worker {
  private readonly scorer: BatchingScorer;
  private readonly yardsticks = new Map<number, Figures>();
  /** By workload. */
  private minibatches: Minibatch[][] = [];

  static async create(preset: RoundPreset, environment: Environment): Promise<LocalWorker> {
    return new LocalWorker(preset, environment, await TrainableNetwork.create(networkOf(preset)));
  }

  private constructor(
    private readonly preset: RoundPreset,
    private readonly environment: Environment,
    private readonly actor: TrainableNetwork,
  ) {
    this.scorer = new BatchingScorer(actor);
  }

  async explore(parameters: Float32Array, assignments: Assignment[]): Promise<Exploration[]> {
    this.actor.mlp.parameters.set(parameters);
    this.minibatches = [];
    const rollouts = await this.scorer.runTogether(
      assignments.flatMap(({ workload, runs }) =>
        Array.from({ length: runs }, (_, attempt) => () => this.rollOut(workload, attempt)),
      ),
    );
    return assignments.map(({ workload, runs }) => {
      const own = rollouts.splice(0, runs);
      const { objective, credit } = this.preset;
      const results = own.map(({ calls }) => calls);
      const ledgers = objective && objectiveLedgers(results, objective, credit.horizon);
      const { advantages, explainedVariance } = creditsOf(own, credit, ledgers);
      this.minibatches.push(this.deal(own, advantages, new Random('minibatches', workload)));
      return { meanFctMs: mean(results.map(meanFctMs)), explainedVariance };
    });
  }

  async slopes(parameters: Float32Array, minibatch: number): Promise<Slope[]> {
    this.actor.mlp.parameters.set(parameters);
    const slopes: Slope[] = [];
    for (const ofWorkload of this.minibatches) {
      const { batch, advantages } = ofWorkload[minibatch]!;
      if (batch.rows === 0) continue;
      const outputs = await this.actor.score(batch.features, batch.rows);
      const loss = policyLoss(batch, outputs, advantages, this.preset.clip);
      const gradient = await this.actor.gradient(batch.features, loss.gradient);
      slopes.push({ ...loss, gradient });
    }
    return slopes;
  }

  async validate(parameters: Float32Array, workloads: number[]): Promise<number[]> {
    this.actor.mlp.parameters.set(parameters);
    const { preset, environment, scorer, yardsticks } = this;
    return scorer.runTogether(
      workloads.map((workload) => async () => {
        const key = { workload, attempt: 0 };
        const network = new NetworkPolicy(featureSetOf(preset), scorer, mayHold(preset, workload));
        const calls = await environment.runEpisode({ name: 'network', create: () => network }, key);
        if (!yardsticks.has(workload)) {
          yardsticks.set(workload, figuresOf(await environment.runEpisode(YARDSTICK, key)));
        }
        return costShare(calls, yardsticks.get(workload)!, preset.objective);
      }),
    );
  }

  private async rollOut(
    workload: number,
    attempt: number,
  ): Promise<{ decisions: Decision[]; calls: CallResult[] }> {
    const { preset, scorer } = this;
    const network = { featureSet: featureSetOf(preset), scorer, holds: mayHold(preset, workload) };
    const decisions: Decision[] = [];
    const calls = await this.environment.runEpisode(
      { name: 'exploring', create: (random) => new ExploringPolicy(network, random, decisions) },
      { workload, attempt },
    );
    return { decisions, calls };
  }

  private deal(
    runs: readonly { decisions: Decision[] }[],
    advantages: readonly Float64Array[],
    random: Random,
  ): Minibatch[] {
    const hands = Array.from({ length: this.preset.minibatches }, () => {
      return { decisions: [] as Decision[], advantages: [] as number[] };
    });
    runs.forEach(({ decisions }, run) => {
      decisions.forEach((decision, index) => {
        const hand = hands[random.index(hands.length)]!;
        hand.decisions.push(decision);
        hand.advantages.push(advantages[run]![index]!);
      });
    });
    return hands.map((hand) => ({ batch: batchOf(hand.decisions), advantages: hand.advantages }));
  }
}
