const FIRST_MOMENT_DECAY = 0.9;
const SECOND_MOMENT_DECAY = 0.999;
const EPSILON = 1e-8;

export interface AdamWSettings {
  readonly learningRate: number;
  readonly weightDecay: number;
}

export interface AdamWState {
  steps: number;
  firstMoment: number[];
  secondMoment: number[];
}

/** Adam with decoupled weight decay. It changes `parameters` in place. */
export class AdamW {
  private readonly firstMoment: Float64Array;
  private readonly secondMoment: Float64Array;
  private steps = 0;

  constructor(
    private readonly parameters: Float32Array,
    private readonly settings: AdamWSettings,
  ) {
    this.firstMoment = new Float64Array(parameters.length);
    this.secondMoment = new Float64Array(parameters.length);
  }

  state(): AdamWState {
    const { steps, firstMoment, secondMoment } = this;
    return { steps, firstMoment: [...firstMoment], secondMoment: [...secondMoment] };
  }

  restore({ steps, firstMoment, secondMoment }: AdamWState): void {
    this.steps = steps;
    this.firstMoment.set(firstMoment);
    this.secondMoment.set(secondMoment);
  }

  /** Moves the parameters against the gradient. `rateFactor` scales this step's learning rate. */
  step(gradient: Float32Array, rateFactor = 1): void {
    const { parameters, firstMoment, secondMoment } = this;
    const { learningRate, weightDecay } = this.settings;
    this.steps++;
    const firstBias = 1 - FIRST_MOMENT_DECAY ** this.steps;
    const secondBias = 1 - SECOND_MOMENT_DECAY ** this.steps;
    for (let index = 0; index < gradient.length; index++) {
      const derivative = gradient[index]!;
      firstMoment[index]! += (1 - FIRST_MOMENT_DECAY) * (derivative - firstMoment[index]!);
      secondMoment[index]! +=
        (1 - SECOND_MOMENT_DECAY) * (derivative * derivative - secondMoment[index]!);
      const scale = Math.sqrt(secondMoment[index]! / secondBias) + EPSILON;
      const step = firstMoment[index]! / firstBias / scale + weightDecay * parameters[index]!;
      parameters[index]! -= rateFactor * learningRate * step;
    }
  }
}
