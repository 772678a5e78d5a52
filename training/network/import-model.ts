import { readFile } from 'node:fs/promises';
import { onnx } from 'onnx-proto';
import { loadModel } from '../../adapters/onnx/model-file';
import type { FeatureSet } from '../../core/policies/feature-set';
import { InputError } from '../../lib/input-error';
import { Mlp } from './mlp';
import { biasesName, SHORTCUT, weightsName } from './mlp-graphs';

const MLP_OPERATIONS = ['Gemm', 'Tanh', 'Identity'];

/** Reads the actor from a file that `exportModel` wrote, so that it can be trained further. */
export async function importModel(
  path: string,
): Promise<{ featureSet: FeatureSet; mlp: Mlp; sha256: string }> {
  const { featureSet, sha256 } = await loadModel(path);
  const { initializer, node } = onnx.ModelProto.decode(await readFile(path)).graph!;
  const valuesOf = (name: string): number[] | null | undefined =>
    initializer!.find((tensor) => tensor.name === `actor.${name}`)?.floatData;
  const widths: number[] = [];
  for (let biases; (biases = valuesOf(biasesName(widths.length)));) widths.push(biases.length);
  const mlp = new Mlp(featureSet.featureNames.length, widths.slice(0, -1), widths.at(-1), {
    hasShortcut: !!valuesOf(SHORTCUT),
  });
  const names = widths.flatMap((_, layer) => [weightsName(layer), biasesName(layer)]);
  const parameters = [...names, SHORTCUT].flatMap((name) => valuesOf(name) ?? []);
  const isOurs = node!.every(({ opType }) => MLP_OPERATIONS.includes(opType!));
  if (!('extract' in featureSet)) {
    throw new InputError(`${path} plans workflows; only \`train --preset darly\` trains those`);
  }
  if (!isOurs || parameters.length !== mlp.parameters.length) {
    throw new InputError(`${path} cannot be trained further: \`whiskrank train\` did not write it`);
  }
  mlp.parameters.set(parameters);
  return { featureSet, mlp, sha256 };
}
