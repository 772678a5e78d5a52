import type { Random } from '../../lib/random';
import { mean } from '../../lib/statistics';
import { AdamW } from '../network/adam-w';
import { Mlp } from '../network/mlp';
import { TrainableNetwork } from '../network/trainable-network';

export interface DqnSettings {
  readonly hiddenUnits: readonly number[];
  readonly learningRate: number;
  readonly discount: number;
  readonly batchSize: number;
  readonly replayCapacity: number;
  /** The target network is a copy that is renewed after every so many transitions. */
  readonly targetInterval: number;
  /** One batch is learned from after every so many transitions. */
  readonly updateInterval: number;
}

export interface Transition {
  /** The row of the move that was made. */
  readonly chosen: Float32Array;
  readonly reward: number;
  /** A row for each move that could follow. */
  readonly next: Float32Array;
}

/** The Huber loss grows with the square of an error up to this size, and linearly beyond. */
const HUBER_LIMIT = 1;

/** Deep Q-learning with a replay buffer and a target network, for a task that never ends. */
export class QLearner {
  /** The mean size of the last batch's errors. */
  meanError = 0;
  private readonly replay: Transition[] = [];
  private readonly optimiser: AdamW;
  private steps = 0;

  static async create(inputs: number, settings: DqnSettings, random: Random): Promise<QLearner> {
    const mlpOf = (): Mlp => new Mlp(inputs, settings.hiddenUnits, 1, { activation: 'Relu' });
    const online = await TrainableNetwork.create(mlpOf().randomise(random));
    return new QLearner(online, await TrainableNetwork.create(mlpOf()), settings, random);
  }

  private constructor(
    readonly online: TrainableNetwork,
    private readonly target: TrainableNetwork,
    private readonly settings: DqnSettings,
    private readonly random: Random,
  ) {
    const { learningRate } = settings;
    this.optimiser = new AdamW(online.mlp.parameters, { learningRate, weightDecay: 0 });
  }

  async learn(transition: Transition): Promise<void> {
    const { replayCapacity, batchSize, updateInterval, targetInterval } = this.settings;
    this.replay[this.steps++ % replayCapacity] = transition;
    if (this.steps >= batchSize && this.steps % updateInterval === 0) await this.update();
    if (this.steps % targetInterval === 0)
      this.target.mlp.parameters.set(this.online.mlp.parameters);
  }

  private async update(): Promise<void> {
    const { batchSize, discount } = this.settings;
    const { inputCount } = this.online.mlp;
    const batch = Array.from(
      { length: batchSize },
      () => this.replay[this.random.index(this.replay.length)]!,
    );
    const chosen = concatenate(batch.map((transition) => transition.chosen));
    const next = concatenate(batch.map((transition) => transition.next));
    const nextValues = await this.target.score(next, next.length / inputCount);
    const values = await this.online.score(chosen, batchSize);
    let row = 0;
    const returns = batch.map(({ reward, next: { length } }) => {
      return (
        reward + discount * Math.max(...nextValues.subarray(row, (row += length / inputCount)))
      );
    });
    // Subtracting the targets' mean changes no choice. Without that, all values drift together
    // until the differences between them are lost.
    const centre = mean(returns);
    const errors = values.map((value, index) => value - (returns[index]! - centre));
    const outputGradient = errors.map(
      (error) => Math.max(-HUBER_LIMIT, Math.min(HUBER_LIMIT, error)) / batchSize,
    );
    this.meanError = mean(errors.map(Math.abs));
    this.optimiser.step(await this.online.gradient(chosen, outputGradient));
  }
}

function concatenate(parts: readonly Float32Array[]): Float32Array {
  const all = new Float32Array(parts.reduce((total, { length }) => total + length, 0));
  let offset = 0;
  for (const part of parts) {
    all.set(part, offset);
    offset += part.length;
  }
  return all;
}
