import { MODEL_FORMAT } from '../../core/features/model-format';
import type { FeatureSet } from '../../core/policies/feature-set';
import { GraphBuilder } from './graph-builder';
import type { Mlp } from './mlp';
import { addMlp, ROWS } from './mlp-graphs';

/** One self-contained ONNX file. It keeps any critic, so that training can go on from it. */
export function exportModel(
  featureSet: Pick<FeatureSet, 'name' | 'featureNames'>,
  actor: Mlp,
  critic?: Mlp,
): Uint8Array {
  const graph = new GraphBuilder('whiskrank');
  const input = graph.input(MODEL_FORMAT.input, [ROWS, featureSet.featureNames.length]);
  const add = (role: string, mlp: Mlp, outputName: string): void => {
    const values = addMlp(graph, mlp, input, (name, { shape, data }) =>
      graph.constant(`${role}.${name}`, shape, data),
    );
    graph.output(outputName, values.at(-1)!, [ROWS, mlp.outputCount]);
  };
  add('actor', actor, MODEL_FORMAT.scoresOutput);
  if (critic) add('critic', critic, MODEL_FORMAT.valuesOutput);
  return graph.encode({
    [MODEL_FORMAT.versionKey]: MODEL_FORMAT.version,
    [MODEL_FORMAT.featureSetKey]: featureSet.name,
  });
}
