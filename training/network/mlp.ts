import type { FloatTensor } from '../../adapters/onnx/onnx-runtime';
import type { Random } from '../../lib/random';

/** Small first outputs make the first policy nearly uniform. */
const OUTPUT_GAIN = 0.01;

export interface Layer {
  /** [inputs, outputs] */
  readonly weights: FloatTensor;
  readonly biases: FloatTensor;
}

export interface MlpOptions {
  /** Of the hidden layers, by its name in ONNX. */
  readonly activation?: 'Tanh' | 'Relu';
  /** Whether a linear function of the inputs is added to the outputs, past the hidden layers. */
  readonly hasShortcut?: boolean;
}

/** The weights of a network with linear outputs. */
export class Mlp {
  /** Every weight and bias, layer by layer, and then the shortcut. The rest are views of it. */
  readonly parameters: Float32Array;
  readonly layers: readonly Layer[];
  /** [inputs, outputs] */
  readonly shortcut: FloatTensor | undefined;
  readonly activation: NonNullable<MlpOptions['activation']>;

  constructor(
    readonly inputCount: number,
    hiddenUnits: readonly number[],
    readonly outputCount = 1,
    { activation = 'Tanh', hasShortcut = false }: MlpOptions = {},
  ) {
    this.activation = activation;
    const sizes = [inputCount, ...hiddenUnits, outputCount];
    const shapes = sizes.slice(1).map((outputs, index) => [sizes[index]!, outputs] as const);
    const count = shapes.reduce((total, [inputs, outputs]) => total + (inputs + 1) * outputs, 0);
    this.parameters = new Float32Array(count + (hasShortcut ? inputCount * outputCount : 0));
    let offset = 0;
    const take = (length: number): Float32Array =>
      this.parameters.subarray(offset, (offset += length));
    this.layers = shapes.map(([inputs, outputs]) => ({
      weights: { data: take(inputs * outputs), shape: [inputs, outputs] },
      biases: { data: take(outputs), shape: [outputs] },
    }));
    this.shortcut = hasShortcut
      ? { data: take(inputCount * outputCount), shape: [inputCount, outputCount] }
      : undefined;
  }

  /** LeCun's normal initialisation, with zero biases. */
  randomise(random: Random): this {
    this.layers.forEach(({ weights }, index) => {
      const gain = index === this.layers.length - 1 ? OUTPUT_GAIN : 1;
      const deviation = gain / Math.sqrt(weights.shape[0]!);
      weights.data.set(weights.data.map(() => deviation * random.normal()));
    });
    return this;
  }

  /** Cuts an input off, so that its value no longer changes the output. */
  ignoreInput(index: number): void {
    const { data, shape } = this.layers[0]!.weights;
    data.fill(0, index * shape[1]!, (index + 1) * shape[1]!);
  }
}
