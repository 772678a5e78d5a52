import { meanFctMs, type CallResult } from '../../core/episodes/call-result';
import type { Environment, EpisodeKey } from '../../core/episodes/environment';
import { BatchingScorer } from '../../core/policies/batching-scorer';
import { NetworkPolicy } from '../../core/policies/network';
import { ruleNamed } from '../../core/registry/policies';
import { Random } from '../../lib/random';
import { mean } from '../../lib/statistics';
import { TrainableNetwork } from '../network/trainable-network';
import { relativeCost, metricsOf, type RunMetrics } from '../objective';
import { shuffleIntoMinibatches, type Minibatch } from '../ppo/batch';
import { ExploringPolicy, type SampledDecision } from '../ppo/exploring-policy';
import { policyGradient, type PolicyGradient } from '../ppo/ppo';
import { advantagesOf } from './advantages';
import { objectiveCosts } from './objective-costs';
import { featureSetOf, mayHold, networkOf, type RoundPreset } from './preset';

/** Most choices on a warm cluster are as good as certain, and have no gradient worth computing. */
const CERTAIN_LOG_PROBABILITY = -0.002;
const REFERENCE = ruleNamed('hiku')!;
/** Between them, these are the best rule in nearly every scenario. */
const RIVALS = {
  placing: ['hashing', 'hiku', 'earliest-finish'].map((name) => ruleNamed(name)!),
  holding: ['hashing', 'hiku-hold', 'earliest-finish-hold'].map((name) => ruleNamed(name)!),
};

export interface Assignment {
  readonly workload: number;
  readonly runs: number;
}

export interface RolloutSummary {
  readonly meanFctMs: number;
  readonly explainedVariance: number;
}

/**
 * The work of training that can be shared out. Every result is a list with an entry for each
 * workload, which does not depend on the others, so any number of workers train the same model.
 */
export interface Worker {
  /** Runs the workloads, and keeps their decisions for `gradients`. */
  rollOut(parameters: Float32Array, assignments: Assignment[]): Promise<RolloutSummary[]>;
  /** The gradient of each workload's part of that minibatch, if the part has any decisions. */
  gradients(parameters: Float32Array, minibatch: number): Promise<PolicyGradient[]>;
  /** Runs the workloads without exploring, and gives each one's cost as a multiple of Hiku's. */
  validate(parameters: Float32Array, workloads: number[]): Promise<number[]>;
  /** The same, but gives each one's completion time as a multiple of the best rival's. */
  contest(parameters: Float32Array, workloads: number[]): Promise<number[]>;
}

/** Runs its episodes side by side, with one call of the network for a decision of each. */
export class LocalWorker implements Worker {
  private readonly scorer: BatchingScorer;
  /** Hiku's results by workload. Every validation plays the same ones, so they are run once. */
  private readonly references = new Map<number, RunMetrics>();
  /** The minibatches of each workload of the present round. */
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

  async rollOut(parameters: Float32Array, assignments: Assignment[]): Promise<RolloutSummary[]> {
    this.actor.mlp.parameters.set(parameters);
    this.minibatches = [];
    const rollouts = await this.scorer.runTogether(
      assignments.flatMap(({ workload, runs }) =>
        Array.from({ length: runs }, (_, attempt) => () => this.runEpisode(workload, attempt)),
      ),
    );
    return assignments.map(({ workload, runs }) => {
      const own = rollouts.splice(0, runs);
      const { objective, cost, minibatches } = this.preset;
      const results = own.map(({ calls }) => calls);
      const lookups = objective && objectiveCosts(results, objective, cost.horizon);
      const { advantages, explainedVariance } = advantagesOf(own, cost, lookups);
      const samples = own.flatMap(({ decisions }, run) =>
        decisions.map((decision, index) => ({ decision, advantage: advantages[run]![index]! })),
      );
      const random = new Random('minibatches', workload);
      this.minibatches.push(shuffleIntoMinibatches(samples, minibatches, random));
      return { meanFctMs: mean(results.map(meanFctMs)), explainedVariance };
    });
  }

  async gradients(parameters: Float32Array, minibatch: number): Promise<PolicyGradient[]> {
    this.actor.mlp.parameters.set(parameters);
    const gradients: PolicyGradient[] = [];
    for (const ofWorkload of this.minibatches) {
      const part = ofWorkload[minibatch]!;
      if (part.batch.rows === 0) continue;
      gradients.push(await policyGradient(this.actor, part, this.preset.ppo.clip));
    }
    return gradients;
  }

  validate(parameters: Float32Array, workloads: number[]): Promise<number[]> {
    const { preset, environment, references } = this;
    return this.playGreedily(parameters, workloads, async (calls, key) => {
      if (!references.has(key.workload)) {
        references.set(key.workload, metricsOf(await environment.runEpisode(REFERENCE, key)));
      }
      return relativeCost(calls, references.get(key.workload)!, preset.objective);
    });
  }

  contest(parameters: Float32Array, workloads: number[]): Promise<number[]> {
    return this.playGreedily(parameters, workloads, async (calls, key) => {
      let leastMs = Infinity;
      for (const rival of mayHold(this.preset, key.workload) ? RIVALS.holding : RIVALS.placing) {
        leastMs = Math.min(leastMs, meanFctMs(await this.environment.runEpisode(rival, key)));
      }
      return meanFctMs(calls) / leastMs;
    });
  }

  private playGreedily(
    parameters: Float32Array,
    workloads: number[],
    costOf: (calls: CallResult[], key: EpisodeKey) => Promise<number>,
  ): Promise<number[]> {
    this.actor.mlp.parameters.set(parameters);
    const { preset, environment, scorer } = this;
    return scorer.runTogether(
      workloads.map((workload) => async () => {
        const key = { workload, attempt: 0 };
        const network = new NetworkPolicy(featureSetOf(preset), scorer, mayHold(preset, workload));
        const calls = await environment.runEpisode({ name: 'network', create: () => network }, key);
        return costOf(calls, key);
      }),
    );
  }

  private async runEpisode(
    workload: number,
    attempt: number,
  ): Promise<{ decisions: SampledDecision[]; calls: CallResult[] }> {
    const { preset, scorer } = this;
    const network = { featureSet: featureSetOf(preset), scorer, holds: mayHold(preset, workload) };
    const decisions: SampledDecision[] = [];
    const calls = await this.environment.runEpisode(
      { name: 'exploring', create: (random) => new ExploringPolicy(network, random, decisions) },
      { workload, attempt },
    );
    const open = decisions.filter(({ logProbability }) => logProbability < CERTAIN_LOG_PROBABILITY);
    return { decisions: open, calls };
  }
}
