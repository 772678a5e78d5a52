import { meanFctMs } from '../../core/episodes/call-result';
import type { Environment } from '../../core/episodes/environment';
import type { FeatureSet } from '../../core/policies/feature-set';
import { Random } from '../../lib/random';
import { exportModel } from '../network/export-model';
import { Mlp } from '../network/mlp';
import { TrainableNetwork } from '../network/trainable-network';
import { batchOf } from '../ppo/batch';
import { ExploringPolicy, type Decision } from '../ppo/exploring-policy';
import type { EpisodeReport, TrainedModel } from '../runner/algorithm';
import { Ppo, type PpoSettings, type UpdateDiagnostics } from './ppo';
import { ReturnCentring } from './return-centring';
import { returnsInSeconds } from './returns';

export interface PaperPreset {
  readonly name: string;
  readonly featureSet: FeatureSet;
  /** Of the actor and of the critic alike. */
  readonly hiddenUnits: readonly number[];
  readonly episodesPerWorkload: number;
  readonly ppo: PpoSettings;
}

interface PaperEpisodeReport extends EpisodeReport {
  readonly workload: number;
  /** Absent for a workload's first episode, which only sets the level of its returns. */
  readonly update?: UpdateDiagnostics;
}

export interface TrainingOptions {
  readonly preset: PaperPreset;
  readonly environment: Environment;
  readonly episodes: number;
  readonly seed: number;
  readonly onEpisode?: (report: PaperEpisodeReport) => void;
}

/** Runs an episode, updates the networks, and repeats. The same seed gives the same model. */
export async function train(options: TrainingOptions): Promise<TrainedModel> {
  const { preset, environment, episodes, seed, onEpisode } = options;
  const { featureSet, episodesPerWorkload } = preset;
  const actor = await newNetwork(preset, new Random(seed, 'actor'));
  const critic = await newNetwork(preset, new Random(seed, 'critic'));
  const ppo = new Ppo(actor, critic, preset.ppo);
  const unseenFeatures = new Set(featureSet.featureNames.keys());
  let centring = new ReturnCentring();

  for (let episode = 0; episode < episodes; episode++) {
    const workload = Math.floor(episode / episodesPerWorkload);
    const attempt = episode % episodesPerWorkload;
    if (attempt === 0) centring = new ReturnCentring();
    const decisions: Decision[] = [];
    const network = { featureSet, scorer: await actor.frozen() };
    const calls = await environment.runEpisode(
      { name: preset.name, create: (random) => new ExploringPolicy(network, random, decisions) },
      { workload, attempt },
    );
    const batch = batchOf(decisions);
    strikeSeenFeatures(unseenFeatures, batch.features, actor.mlp.inputCount);
    const decisionTimesMs = decisions.map(({ atMs }) => atMs);
    const returns = centring.centre(returnsInSeconds(decisionTimesMs, calls));
    const update = returns && (await ppo.update(batch, returns));
    onEpisode?.({ episode, workload, meanFctMs: meanFctMs(calls), update });
  }

  // Their weights are still the random first ones. On a live cluster they would add noise.
  for (const index of unseenFeatures) {
    actor.mlp.ignoreInput(index);
    critic.mlp.ignoreInput(index);
  }
  return {
    onnx: exportModel(featureSet, actor.mlp, critic.mlp),
    parameters: actor.mlp.parameters.length + critic.mlp.parameters.length,
    episodes,
    facts: factsOf(
      preset,
      featureSet.featureNames.filter((_, index) => unseenFeatures.has(index)),
    ),
  };
}

function factsOf(preset: PaperPreset, ignoredFeatures: readonly string[]): string[] {
  const { featureSet, hiddenUnits, episodesPerWorkload } = preset;
  const { epochs, clip, learningRate, weightDecay } = preset.ppo;
  const layers = [featureSet.featureNames.length, ...hiddenUnits, 1].join('-');
  const ignored = ignoredFeatures.map((name) => `\`${name}\``).join(', ') || 'none';
  return [
    `Inputs: \`${featureSet.name}\``,
    `Networks: an actor and a critic, each ${layers} with tanh`,
    `Schedule: ${episodesPerWorkload} episodes for each workload`,
    `Update: PPO-clip on centred returns after each episode but a workload's first, ${epochs} ` +
      `epochs, clip ${clip}; AdamW, learning rate ${learningRate}, weight decay ${weightDecay}`,
    `Inputs that were 0 throughout training, and that the model ignores: ${ignored}`,
  ];
}

function newNetwork(preset: PaperPreset, random: Random): Promise<TrainableNetwork> {
  const mlp = new Mlp(preset.featureSet.featureNames.length, preset.hiddenUnits);
  return TrainableNetwork.create(mlp.randomise(random));
}

function strikeSeenFeatures(unseen: Set<number>, features: Float32Array, width: number): void {
  for (const column of unseen) {
    let index = column;
    while (index < features.length && features[index] === 0) index += width;
    if (index < features.length) unseen.delete(column);
  }
}
