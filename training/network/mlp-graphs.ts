import type { FloatTensor } from '../../adapters/onnx/onnx-runtime';
import { GraphBuilder } from './graph-builder';
import type { Mlp } from './mlp';

export const ROWS = 'rows';
export const INPUT = 'input';
export const OUTPUT = 'output';
export const OUTPUT_GRADIENT = 'outputGradient';

export const SHORTCUT = 'shortcut';
export const weightsName = (layer: number): string => `weights${layer}`;
export const biasesName = (layer: number): string => `biases${layer}`;
export const gradientName = (parameterName: string): string => `${parameterName}Gradient`;

/** Makes a parameter part of a graph: as an input while training, as a constant on export. */
export type DeclareParameter = (name: string, tensor: FloatTensor) => string;

/** Adds the network to a graph. Returns the input, each hidden layer's value, and the output. */
export function addMlp(
  graph: GraphBuilder,
  mlp: Mlp,
  input: string,
  declare: DeclareParameter,
): string[] {
  const values = [input];
  mlp.layers.forEach(({ weights, biases }, layer) => {
    const linear = graph.op('Gemm', [
      values[layer]!,
      declare(weightsName(layer), weights),
      declare(biasesName(layer), biases),
    ]);
    values.push(layer === mlp.layers.length - 1 ? linear : graph.op(mlp.activation, [linear]));
  });
  if (mlp.shortcut) {
    values.push(graph.op('Gemm', [input, declare(SHORTCUT, mlp.shortcut), values.pop()!]));
  }
  return values;
}

/** The weights are inputs, so that an update needs no new session. */
export function forwardGraph(mlp: Mlp): Uint8Array {
  const graph = new GraphBuilder('forward');
  graph.output(OUTPUT, addTrainableMlp(graph, mlp).at(-1)!, [ROWS, mlp.outputCount]);
  return graph.encode();
}

export function frozenGraph(mlp: Mlp): Uint8Array {
  const graph = new GraphBuilder('frozen');
  const input = graph.input(INPUT, [ROWS, mlp.inputCount]);
  const values = addMlp(graph, mlp, input, (name, { shape, data }) =>
    graph.constant(name, shape, data),
  );
  graph.output(OUTPUT, values.at(-1)!, [ROWS, mlp.outputCount]);
  return graph.encode();
}

/** Back-propagation: from the loss's gradient at each row's output to that of each parameter. */
export function backwardGraph(mlp: Mlp): Uint8Array {
  const graph = new GraphBuilder('backward');
  const values = addTrainableMlp(graph, mlp);
  const one = mlp.activation === 'Tanh' && graph.constant('one', [], [1]);
  let gradient = graph.input(OUTPUT_GRADIENT, [ROWS, mlp.outputCount]);
  if (mlp.shortcut) {
    const ofShortcut = graph.op('Gemm', [values[0]!, gradient], { transA: 1 });
    graph.output(gradientName(SHORTCUT), ofShortcut, mlp.shortcut.shape);
  }
  for (let layer = mlp.layers.length - 1; layer >= 0; layer--) {
    const { weights, biases } = mlp.layers[layer]!;
    const layerInput = values[layer]!;
    const ofWeights = graph.op('Gemm', [layerInput, gradient], { transA: 1 });
    const ofBiases = graph.op('ReduceSum', [gradient], { axes: [0], keepdims: 0 });
    graph.output(gradientName(weightsName(layer)), ofWeights, weights.shape);
    graph.output(gradientName(biasesName(layer)), ofBiases, biases.shape);
    if (layer === 0) break;
    const ofLayerInput = graph.op('Gemm', [gradient, weightsName(layer)], { transB: 1 });
    const derivative = one
      ? graph.op('Sub', [one, graph.op('Mul', [layerInput, layerInput])])
      : graph.op('Sign', [layerInput]);
    gradient = graph.op('Mul', [ofLayerInput, derivative]);
  }
  return graph.encode();
}

function addTrainableMlp(graph: GraphBuilder, mlp: Mlp): string[] {
  const input = graph.input(INPUT, [ROWS, mlp.inputCount]);
  return addMlp(graph, mlp, input, (name, { shape }) => graph.input(name, shape));
}
