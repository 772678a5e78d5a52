import { WHISKRANK_FEATURES } from '../../core/features/whiskrank-features';
import { exportModel } from '../../training/network/export-model';
import { Mlp } from '../../training/network/mlp';

const { featureNames } = WHISKRANK_FEATURES;

/** An ONNX model. Each output is its `bias` and a weighted sum of the named inputs. */
export function linearModel(...outputs: Record<string, number>[]): Uint8Array {
  const mlp = new Mlp(featureNames.length, [], outputs.length);
  const [{ weights, biases }] = mlp.layers;
  outputs.forEach(({ bias = 0, ...inputs }, output) => {
    biases.data[output] = bias;
    for (const [name, weight] of Object.entries(inputs)) {
      weights.data[featureNames.indexOf(name) * outputs.length + output] = weight;
    }
  });
  return exportModel(WHISKRANK_FEATURES, mlp);
}
