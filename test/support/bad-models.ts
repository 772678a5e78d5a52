import { WHISKRANK_FEATURES } from '../../core/features/whiskrank-features';
import { exportModel } from '../../training/network/export-model';
import { Mlp } from '../../training/network/mlp';

const { featureNames } = WHISKRANK_FEATURES;

function linearModel(weights: Record<string, number>, bias = 0, outputs = 1): Uint8Array {
  const mlp = new Mlp(featureNames.length, [], outputs);
  for (const [name, weight] of Object.entries(weights)) {
    mlp.layers[0].weights.data[featureNames.indexOf(name)] = weight;
  }
  mlp.layers[0].biases.data.fill(bias);
  return exportModel(WHISKRANK_FEATURES, mlp);
}

/** Well-formed, prompt, and always for the busiest invoker. */
export const herdingModel = () => linearModel({ calls_above_fewest: 1 });
export const nanModel = () => linearModel({ warm: NaN });
export const threeOutputModel = () => linearModel({}, 0, 3);
/** Finite on inputs of 0.5, and not once an invoker has no sample. */
export const modelThatFailsItsTrial = () => linearModel({ sample_missing: 3e38 }, 1e38);
/** Finite until a sample shows a host that is wholly busy, which no trial has. */
export const modelThatFailsLater = () => linearModel({ busy_share: 3e38 }, 1e38);
