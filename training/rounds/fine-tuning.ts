import { DEADLINE_FEATURES } from '../../core/deadlines/deadline-features';
import { InputError } from '../../lib/input-error';
import { FINE_TUNING } from '../presets';
import type { StartingModel } from '../starting-model';
import type { RoundPreset } from './preset';

/** The preset for going on from a model, whose inputs and layers it takes. */
export function fineTuningPreset(
  preset: RoundPreset,
  { featureSet, mlp }: StartingModel,
): RoundPreset {
  const unseen = (['deadlines', 'energy', 'nodes'] as const).find(
    (term) => preset.objective?.[term],
  );
  if (unseen && featureSet !== DEADLINE_FEATURES) {
    throw new InputError(
      `--objective weighs ${unseen}, which the inputs ${featureSet.name} do not show; ` +
        'start from --model whiskrank-deadline',
    );
  }
  const { learningRate, validation, holdingOfFour } = FINE_TUNING;
  return {
    ...preset,
    featureSet: featureSet.name,
    hiddenUnits: mlp.layers.slice(0, -1).map(({ biases }) => biases.data.length),
    holdingOfFour: mlp.outputCount === 2 ? holdingOfFour : 0,
    // The model's own weights take the place of a rule's in the shortcut.
    startingRule: mlp.shortcut && [],
    hunt: undefined,
    ppo: { ...preset.ppo, learningRate },
    validation,
  };
}
