import { OnnxSession, type FloatTensor } from '../../adapters/onnx/onnx-runtime';
import type { Scorer } from '../../core/policies/network';
import type { Mlp } from './mlp';
import {
  backwardGraph,
  biasesName,
  forwardGraph,
  frozenGraph,
  gradientName,
  INPUT,
  OUTPUT,
  OUTPUT_GRADIENT,
  SHORTCUT,
  weightsName,
} from './mlp-graphs';

/** Runs an `Mlp`, with whatever weights it has now, forwards and backwards on ONNX Runtime. */
export class TrainableNetwork implements Scorer {
  /** In the order of `mlp.parameters`. */
  private readonly parameterInputs: Record<string, FloatTensor> = {};

  private constructor(
    readonly mlp: Mlp,
    private readonly forward: OnnxSession,
    private readonly backward: OnnxSession,
  ) {
    mlp.layers.forEach(({ weights, biases }, layer) => {
      this.parameterInputs[weightsName(layer)] = weights;
      this.parameterInputs[biasesName(layer)] = biases;
    });
    if (mlp.shortcut) this.parameterInputs[SHORTCUT] = mlp.shortcut;
  }

  static async create(mlp: Mlp): Promise<TrainableNetwork> {
    const forward = await OnnxSession.load(forwardGraph(mlp));
    return new TrainableNetwork(mlp, forward, await OnnxSession.load(backwardGraph(mlp)));
  }

  async score(features: Float32Array, rows: number): Promise<Float32Array> {
    return (await this.forward.run(this.inputsFor(features, rows), [OUTPUT]))[0]!;
  }

  /**
   * A scorer with the present weights built in. It is faster for many small inputs, where passing
   * the weights with each would cost more than the arithmetic.
   */
  async frozen(): Promise<Scorer> {
    const session = await OnnxSession.load(frozenGraph(this.mlp));
    return session.scorer(INPUT, OUTPUT);
  }

  /** The loss's gradient, laid out as `mlp.parameters`, from its gradient at each row's output. */
  async gradient(features: Float32Array, outputGradient: Float32Array): Promise<Float32Array> {
    const rows = outputGradient.length / this.mlp.outputCount;
    const inputs = this.inputsFor(features, rows);
    inputs[OUTPUT_GRADIENT] = { data: outputGradient, shape: [rows, this.mlp.outputCount] };
    const outputNames = Object.keys(this.parameterInputs).map(gradientName);
    const gradient = new Float32Array(this.mlp.parameters.length);
    let offset = 0;
    for (const part of await this.backward.run(inputs, outputNames)) {
      gradient.set(part, offset);
      offset += part.length;
    }
    return gradient;
  }

  private inputsFor(data: Float32Array, rows: number): Record<string, FloatTensor> {
    return { [INPUT]: { data, shape: [rows, this.mlp.inputCount] }, ...this.parameterInputs };
  }
}
