import { meanFctMs } from '../../core/episodes/call-result';
import type { Environment } from '../../core/episodes/environment';
import type { FeatureSet } from '../../core/policies/feature-set';
import { InputError } from '../../lib/input-error';
import { Random } from '../../lib/random';
import { variance } from '../../lib/statistics';
import { exportModel } from '../network/export-model';
import { Mlp } from '../network/mlp';
import { TrainableNetwork } from '../network/trainable-network';
import { batchOf, type Batch } from '../ppo/batch';
import { ExploringPolicy, type SampledDecision } from '../ppo/exploring-policy';
import { baselinesOf, policyGradient, Ppo, valueGradient } from '../ppo/ppo';
import type { PpoSettings, UpdateDiagnostics } from '../ppo/ppo';
import type { Algorithm, Checkpoints, EpisodeReport, TrainedModel } from '../runner/algorithm';
import type { TrainerState } from '../runner/checkpoint';
import { ReturnCentring } from './return-centring';
import { returnsInSeconds } from './returns';

/** Episodes are so short that a checkpoint after each would slow the training down. */
const CHECKPOINT_EPISODES = 100;

export interface PaperPreset {
  readonly name: string;
  readonly featureSet: FeatureSet;
  /** The actor and the critic have the same layers. */
  readonly hiddenUnits: readonly number[];
  readonly episodesPerWorkload: number;
  readonly ppo: PpoSettings;
}

interface PaperReport extends EpisodeReport {
  readonly workload: number;
  /** A workload's first episode has no update, as it only sets the level of its returns. */
  readonly update?: UpdateDiagnostics & { readonly explainedVariance: number };
}

/** FaaSRank's actor and critic. A step is one episode, and one PPO update on all its decisions. */
export class PaperTrainer implements Algorithm {
  episodes = 0;
  readonly checkpoints: Checkpoints = {
    intervalSteps: CHECKPOINT_EPISODES,
    state: () => this.state(),
    restore: (state) => this.restore(state),
  };
  private readonly ppo: Ppo;
  private centring = new ReturnCentring();
  /** The indexes of the inputs that have been 0 in every decision so far. */
  private unseenFeatures: Set<number>;

  static async create(
    preset: PaperPreset,
    environment: Environment,
    seed: number,
  ): Promise<PaperTrainer> {
    const actor = await newNetwork(preset, new Random(seed, 'actor'));
    const critic = await newNetwork(preset, new Random(seed, 'critic'));
    return new PaperTrainer(preset, environment, actor, critic);
  }

  private constructor(
    private readonly preset: PaperPreset,
    private readonly environment: Environment,
    private readonly actor: TrainableNetwork,
    private readonly critic: TrainableNetwork,
  ) {
    this.ppo = new Ppo(preset.ppo, actor.mlp.parameters, critic.mlp.parameters);
    this.unseenFeatures = new Set(preset.featureSet.featureNames.keys());
  }

  get steps(): number {
    return this.episodes;
  }

  async step(): Promise<PaperReport> {
    const { name, featureSet, episodesPerWorkload } = this.preset;
    const workload = Math.floor(this.episodes / episodesPerWorkload);
    const attempt = this.episodes % episodesPerWorkload;
    if (attempt === 0) this.centring = new ReturnCentring();

    const decisions: SampledDecision[] = [];
    const network = { featureSet, scorer: await this.actor.frozen() };
    const calls = await this.environment.runEpisode(
      { name, create: (random) => new ExploringPolicy(network, random, decisions) },
      { workload, attempt },
    );
    const batch = batchOf(decisions);
    removeSeenFeatures(this.unseenFeatures, batch.features, this.actor.mlp.inputCount);
    const decisionTimesMs = decisions.map(({ atMs }) => atMs);
    const returns = this.centring.centre(returnsInSeconds(decisionTimesMs, calls));
    const update = returns && (await this.update(batch, returns));
    // This preset's log numbers its episodes from 0.
    return { episode: this.episodes++, workload, meanFctMs: meanFctMs(calls), update };
  }

  model(): TrainedModel {
    const { preset, episodes, unseenFeatures } = this;
    const actor = this.withoutUnseenFeatures(this.actor.mlp);
    const critic = this.withoutUnseenFeatures(this.critic.mlp);
    const ignored = preset.featureSet.featureNames.filter((_, index) => unseenFeatures.has(index));
    return {
      onnx: exportModel(preset.featureSet, actor, critic),
      parameters: actor.parameters.length + critic.parameters.length,
      episodes,
      facts: factsOf(preset, ignored),
    };
  }

  private async update(batch: Batch, returns: Float64Array): Promise<PaperReport['update']> {
    const { actor, critic, preset } = this;
    const baselines = baselinesOf(batch, await critic.score(batch.features, batch.rows));
    const advantages = returns.map((value, index) => value - baselines[index]!);
    const diagnostics = await this.ppo.update({
      minibatches: () => [{ batch, advantages }],
      policyGradients: async (whole) => [await policyGradient(actor, whole, preset.ppo.clip)],
      valueGradient: () => valueGradient(critic, batch, returns),
    });
    const explainedVariance = 1 - variance(advantages) / (variance(returns) || 1);
    return { ...diagnostics, explainedVariance };
  }

  /** The weights of an unseen input are still random, and would add noise on a live cluster. */
  private withoutUnseenFeatures(mlp: Mlp): Mlp {
    const copy = new Mlp(mlp.inputCount, this.preset.hiddenUnits);
    copy.parameters.set(mlp.parameters);
    for (const index of this.unseenFeatures) copy.ignoreInput(index);
    return copy;
  }

  private state(): TrainerState {
    return {
      rounds: this.steps,
      episodes: this.episodes,
      parameters: [...this.actor.mlp.parameters],
      averaged: [],
      optimiser: this.ppo.actorOptimiser.state(),
      best: null,
      paper: {
        criticParameters: [...this.critic.mlp.parameters],
        criticOptimiser: this.ppo.criticOptimiser!.state(),
        centring: this.centring.state(),
        unseenFeatures: [...this.unseenFeatures],
      },
    };
  }

  private restore({ episodes, parameters, optimiser, paper }: TrainerState): void {
    if (!paper) throw new InputError('the checkpoint has no critic; start again with --overwrite');
    this.episodes = episodes;
    this.actor.mlp.parameters.set(parameters);
    this.ppo.actorOptimiser.restore(optimiser);
    this.critic.mlp.parameters.set(paper.criticParameters);
    this.ppo.criticOptimiser!.restore(paper.criticOptimiser);
    this.centring.restore(paper.centring);
    this.unseenFeatures = new Set(paper.unseenFeatures);
  }
}

function factsOf(preset: PaperPreset, ignoredFeatures: readonly string[]): string[] {
  const { featureSet, hiddenUnits, episodesPerWorkload } = preset;
  const { epochs, clip, learningRate, weightDecay } = preset.ppo;
  const layers = [featureSet.featureNames.length, ...hiddenUnits, 1].join('-');
  const ignored = ignoredFeatures.map((name) => `\`${name}\``).join(', ') || 'none';
  return [
    `Inputs: \`${featureSet.name}\``,
    `Networks: an actor and a critic, each ${layers} with tanh`,
    episodesPerWorkload === Infinity
      ? 'Schedule: one workload'
      : `Schedule: ${episodesPerWorkload} episodes for each workload`,
    `Update: PPO-clip on centred returns after each episode but a workload's first, ${epochs} ` +
      `epochs, clip ${clip}; AdamW, learning rate ${learningRate}, weight decay ${weightDecay}`,
    `Inputs that were 0 throughout training, and that the model ignores: ${ignored}`,
  ];
}

function newNetwork(preset: PaperPreset, random: Random): Promise<TrainableNetwork> {
  const mlp = new Mlp(preset.featureSet.featureNames.length, preset.hiddenUnits);
  return TrainableNetwork.create(mlp.randomise(random));
}

function removeSeenFeatures(unseen: Set<number>, features: Float32Array, width: number): void {
  for (const column of unseen) {
    let index = column;
    while (index < features.length && features[index] === 0) index += width;
    if (index < features.length) unseen.delete(column);
  }
}
