import { createHash } from 'node:crypto';
import { MODEL_FORMAT } from '../core/model-format';
import type { Preset } from './presets';
import type { TrainedModel } from './trainer';

export interface Provenance {
  readonly preset: Preset;
  readonly scenario: string;
  /** As the workload source describes itself. */
  readonly arrivals: string;
  readonly episodes: number;
  readonly seed: number;
}

/** A Markdown page that says how a model was trained. */
export function modelCard(model: TrainedModel, provenance: Provenance): string {
  const { preset, scenario, arrivals, episodes, seed } = provenance;
  const { epochs, clip, learningRate, weightDecay } = preset.ppo;
  const { name: featureSet, featureNames } = preset.featureSet;
  const layers = [featureNames.length, ...preset.hiddenUnits, 1].join('-');
  const ignored = model.ignoredFeatures.map((name) => `\`${name}\``).join(', ') || 'none';
  const facts = [
    `File: format ${MODEL_FORMAT.version}, SHA-256 \`${sha256Of(model.onnx)}\``,
    `Inputs: \`${featureSet}\``,
    `Networks: an actor and a critic, each ${layers} with tanh; ${model.parameters} parameters`,
    `Trained in: the simulator, scenario \`${scenario}\``,
    `Arrivals: ${arrivals}`,
    `Schedule: preset \`${preset.name}\`, ${episodes} episodes, ` +
      `${preset.episodesPerWorkload} for each workload, seed ${seed}`,
    `Update: PPO-clip on centred returns after each episode but a workload's first, ` +
      `${epochs} epochs, clip ${clip}; ` +
      `AdamW, learning rate ${learningRate}, weight decay ${weightDecay}`,
    `Inputs that were 0 throughout training, and that the model ignores: ${ignored}`,
  ];
  return `# Model card\n\n${facts.map((fact) => `- ${fact}\n`).join('')}`;
}

function sha256Of(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex');
}
