import { meanFctMs, type CallResult } from '../../core/episodes/call-result';
import type { Environment, EpisodeKey } from '../../core/episodes/environment';
import { BatchingScorer } from '../../core/policies/batching-scorer';
import { NetworkPolicy } from '../../core/policies/network';
import type { PolicyDefinition } from '../../core/policies/policy';
import { networkDefinition } from '../../core/registry/networks';
import { ruleNamed } from '../../core/registry/policies';
import type { EpisodeTotal } from '../../lib/intervals';
import { Random } from '../../lib/random';
import { mean } from '../../lib/statistics';
import { TrainableNetwork } from '../network/trainable-network';
import { relativeCost, metricsOf, type RunMetrics } from '../objective';
import { shuffleIntoMinibatches, type Minibatch } from '../ppo/batch';
import {
  ExploringPolicy,
  type DecisionRecord,
  type SampledDecision,
} from '../ppo/exploring-policy';
import { policyGradient, type PolicyGradient } from '../ppo/ppo';
import { advantagesOf } from './advantages';
import { objectiveCosts } from './objective-costs';
import { featureSetOf, mayHold, networkOf, type RoundPreset } from './preset';

/** Most choices on a warm cluster are as good as certain, and have no gradient worth computing. */
const CERTAIN_LOG_PROBABILITY = -0.002;
/** Nor have most candidates, and the passes over their rows would be most of an update's time. */
const LEAST_ODDS = 0.002;
const REFERENCE = ruleNamed('hiku')!;
/** Between them, these are the best rule in nearly every scenario. */
const RIVALS = {
  placing: ['hashing', 'hiku', 'earliest-finish'].map((name) => ruleNamed(name)!),
  holding: ['hashing', 'hiku-hold', 'earliest-finish-hold'].map((name) => ruleNamed(name)!),
};

/** Two ways to play the same workloads. */
export interface Environments {
  /** Reports every call, since each decision needs its outcome. */
  readonly environment: Environment;
  /** Reports only the calls that `evaluate` counts. */
  readonly validationEnvironment: Environment;
}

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
  /** Runs the workloads as a model file would, and gives each one's cost as a multiple of Hiku's. */
  validate(parameters: Float32Array, workloads: number[]): Promise<number[]>;
  /** The same, but in ms, so that a slow workload counts for as much as it does in `evaluate`. */
  serve(parameters: Float32Array, workloads: number[]): Promise<EpisodeTotal[]>;
  /** Runs the bare network, and gives each workload's time as a multiple of the best rival's. */
  contest(parameters: Float32Array, workloads: number[]): Promise<number[]>;
}

/** Runs its episodes side by side, with one call of the network for a decision of each. */
export class LocalWorker implements Worker {
  private readonly scorer: BatchingScorer;
  /** Hiku's results by workload. Every validation plays the same ones, so they are run once. */
  private readonly references = new Map<number, RunMetrics>();
  /** The minibatches of each workload of the present round. */
  private minibatches: Minibatch[][] = [];

  static async create(preset: RoundPreset, environments: Environments): Promise<LocalWorker> {
    return new LocalWorker(preset, environments, await TrainableNetwork.create(networkOf(preset)));
  }

  private constructor(
    private readonly preset: RoundPreset,
    private readonly environments: Environments,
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
    return this.playEach(parameters, workloads, async (key) =>
      this.relativeCostOf(await this.servedCalls(key), key),
    );
  }

  serve(parameters: Float32Array, workloads: number[]): Promise<EpisodeTotal[]> {
    return this.playEach(parameters, workloads, async (key) => {
      const calls = await this.servedCalls(key);
      const costMs = this.preset.objective
        ? (await this.relativeCostOf(calls, key)) * this.references.get(key.workload)!.fctMs
        : meanFctMs(calls);
      return { calls: calls.length, total: calls.length * costMs };
    });
  }

  contest(parameters: Float32Array, workloads: number[]): Promise<number[]> {
    const { preset, scorer } = this;
    return this.playEach(parameters, workloads, async (key) => {
      const meanMsOf = async (policy: PolicyDefinition): Promise<number> =>
        meanFctMs(await this.environments.environment.runEpisode(policy, key));
      const holds = mayHold(preset, key.workload);
      const network = new NetworkPolicy(featureSetOf(preset), scorer, holds);
      const ownMs = await meanMsOf({ name: 'network', create: () => network });
      let leastMs = Infinity;
      for (const rival of holds ? RIVALS.holding : RIVALS.placing) {
        leastMs = Math.min(leastMs, await meanMsOf(rival));
      }
      return ownMs / leastMs;
    });
  }

  private servedCalls(key: EpisodeKey): Promise<CallResult[]> {
    const { preset, scorer } = this;
    const model = { featureSet: featureSetOf(preset), scorer, canHold: true, sha256: '' };
    const served = networkDefinition('network', model, mayHold(preset, key.workload));
    return this.environments.validationEnvironment.runEpisode(served, key);
  }

  private async relativeCostOf(calls: CallResult[], key: EpisodeKey): Promise<number> {
    const { references, environments } = this;
    if (!references.has(key.workload)) {
      const ofReference = await environments.validationEnvironment.runEpisode(REFERENCE, key);
      references.set(key.workload, metricsOf(ofReference));
    }
    return relativeCost(calls, references.get(key.workload)!, this.preset.objective);
  }

  private playEach<Cost>(
    parameters: Float32Array,
    workloads: number[],
    costOf: (key: EpisodeKey) => Promise<Cost>,
  ): Promise<Cost[]> {
    this.actor.mlp.parameters.set(parameters);
    return this.scorer.runTogether(
      workloads.map((workload) => () => costOf({ workload, attempt: 0 })),
    );
  }

  private async runEpisode(
    workload: number,
    attempt: number,
  ): Promise<{ decisions: SampledDecision[]; calls: CallResult[] }> {
    const { preset, scorer } = this;
    const network = { featureSet: featureSetOf(preset), scorer, holds: mayHold(preset, workload) };
    const decisions: SampledDecision[] = [];
    const record: DecisionRecord = {
      leastOdds: LEAST_ODDS,
      push(decision) {
        if (decision.logProbability < CERTAIN_LOG_PROBABILITY) decisions.push(decision);
      },
    };
    const calls = await this.environments.environment.runEpisode(
      { name: 'exploring', create: (random) => new ExploringPolicy(network, random, record) },
      { workload, attempt },
    );
    return { decisions, calls };
  }
}
