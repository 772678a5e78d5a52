import { WHISKRANK_44_FEATURES } from '../../core/features/whiskrank-features';
import type { Mlp } from '../network/mlp';
import type { TrainerState } from '../runner/checkpoint';

/**
 * Migrates a checkpoint whose network had only the inputs `whiskrank-44` and no shortcut. What it
 * lacks starts at zero, so the network scores as it did, and learns the rest from there.
 */
export function widened(state: TrainerState, mlp: Mlp): TrainerState {
  if (state.parameters.length === mlp.parameters.length) return state;
  const { data, shape } = mlp.layers[0]!.weights;
  const keptWeights = WHISKRANK_44_FEATURES.featureNames.length * shape[1]!;
  const widen = (values: readonly number[]): number[] => {
    const wide = new Float64Array(mlp.parameters.length);
    wide.set(values.slice(0, keptWeights));
    wide.set(values.slice(keptWeights), data.length);
    return [...wide];
  };
  const { parameters, averaged, optimiser, best } = state;
  return {
    ...state,
    parameters: widen(parameters),
    averaged: widen(averaged),
    optimiser: {
      ...optimiser,
      firstMoment: widen(optimiser.firstMoment),
      secondMoment: widen(optimiser.secondMoment),
    },
    best: best && { ...best, parameters: widen(best.parameters) },
  };
}
