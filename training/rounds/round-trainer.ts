import { Random } from '../../lib/random';
import { mean } from '../../lib/statistics';
import { AdamW } from '../network/adam-w';
import { exportModel } from '../network/export-model';
import type { EpisodeReport, TrainedModel } from '../runner/algorithm';
import type { TrainerState } from '../runner/checkpoint';
import { featureSetOf, networkOf, type RoundPreset } from './preset';
import type { Assignment, Slope, Worker } from './worker';

type Diagnostics = Record<'policyLoss' | 'entropy' | 'divergence' | 'clippedShare', number>;

export interface RoundReport extends EpisodeReport {
  readonly update: Diagnostics & { readonly explainedVariance: number };
  readonly validation?: number;
}

/** PPO-clip with no critic: several runs of each workload are compared with each other. */
export class RoundTrainer {
  episodes = 0;
  private rounds = 0;
  private best: TrainerState['best'] = null;
  private readonly parameters: Float32Array;
  private readonly averaged: Float32Array;
  private readonly optimiser: AdamW;

  constructor(
    private readonly preset: RoundPreset,
    private readonly worker: Worker,
    seed: number,
  ) {
    const { learningRate } = preset;
    this.parameters = networkOf(preset).randomise(new Random(seed, 'actor')).parameters;
    this.averaged = this.parameters.slice();
    this.optimiser = new AdamW(this.parameters, { learningRate, weightDecay: 0 });
  }

  /** Runs one round, of at most `episodesLeft`. The run's last round is always validated. */
  async runRound(episodesLeft: number, isOutOfTime: () => boolean): Promise<RoundReport> {
    const { workloadsPerRound, runsPerWorkload, validationRounds } = this.preset;
    const length = Math.min(episodesLeft, workloadsPerRound * runsPerWorkload);
    const assignments: Assignment[] = [];
    for (let left = length; left > 0; left -= runsPerWorkload) {
      const workload = this.rounds * workloadsPerRound + assignments.length;
      assignments.push({ workload, runs: Math.min(left, runsPerWorkload) });
    }
    const explorations = await this.worker.explore(this.parameters, assignments);
    const diagnostics = await this.update();
    const explainedVariance = mean(explorations.map((one) => one.explainedVariance));
    this.rounds++;
    this.episodes += length;
    const isDue = this.rounds % validationRounds === 0 || length === episodesLeft || isOutOfTime();
    return {
      episode: this.episodes,
      meanFctMs: mean(explorations.map(({ meanFctMs }) => meanFctMs)),
      update: { ...diagnostics, explainedVariance },
      validation: isDue ? await this.validate() : undefined,
    };
  }

  /**
   * The geometric mean of the cost as a share of Hiku's, on workloads that training
   * never draws, which are those below 0.
   */
  async validate(): Promise<number> {
    const workloads = Array.from({ length: this.preset.validationEpisodes }, (_, i) => -1 - i);
    const shares = await this.worker.validate(this.averaged, workloads);
    const validation = Math.exp(mean(shares.map(Math.log)));
    if (!this.best || validation < this.best.validation) {
      this.best = { validation, episodes: this.episodes, parameters: [...this.averaged] };
    }
    return validation;
  }

  /** The network that validated best, if any has been validated. */
  bestModel(): TrainedModel | undefined {
    if (!this.best) return undefined;
    const { featureSet, hiddenUnits, runsPerWorkload, epochs, clip, objective } = this.preset;
    const mlp = networkOf(this.preset);
    mlp.parameters.set(this.best.parameters);
    return {
      onnx: exportModel(featureSetOf(this.preset), mlp),
      parameters: mlp.parameters.length,
      episodes: this.episodes,
      facts: [
        `Inputs: \`${featureSet}\``,
        `Network: ${[mlp.inputCount, ...hiddenUnits, mlp.outputCount].join('-')} with tanh`,
        `Update: PPO-clip, ${epochs} epochs, clip ${clip}, ${runsPerWorkload} runs of each workload`,
        `Kept: the weights after ${this.best.episodes} episodes, whose validation ${objective ? 'cost' : 'time'} was ` +
          `${this.best.validation.toFixed(3)} of \`hiku\`'s`,
      ],
    };
  }

  state(): TrainerState {
    const { rounds, episodes, best } = this;
    const weights = { parameters: [...this.parameters], averaged: [...this.averaged] };
    return { rounds, episodes, ...weights, optimiser: this.optimiser.state(), best };
  }

  restore({ rounds, episodes, parameters, averaged, optimiser, best }: TrainerState): void {
    Object.assign(this, { rounds, episodes, best });
    this.parameters.set(parameters);
    this.averaged.set(averaged);
    this.optimiser.restore(optimiser);
  }

  /** Returns the diagnostics of the last epoch. */
  private async update(): Promise<Diagnostics> {
    const { epochs, minibatches, halvingRounds, averagedRounds } = this.preset;
    const rateFactor = 1 / (1 + this.rounds / halvingRounds);
    let ofEpoch: Slope[] = [];
    for (let epoch = 0; epoch < epochs; epoch++) {
      ofEpoch = [];
      for (let minibatch = 0; minibatch < minibatches; minibatch++) {
        const slopes = await this.worker.slopes(this.parameters, minibatch);
        if (slopes.length > 0) this.optimiser.descend(meanGradient(slopes), rateFactor);
        ofEpoch.push(...slopes);
      }
    }
    // Early on the memory is shorter, or the first random weights would linger in the average.
    const gain = 1 / Math.min(averagedRounds, 1 + this.rounds / 4);
    this.parameters.forEach((value, index) => {
      this.averaged[index]! += gain * (value - this.averaged[index]!);
    });
    return {
      policyLoss: meanOf(ofEpoch, 'loss'),
      entropy: meanOf(ofEpoch, 'entropy'),
      divergence: meanOf(ofEpoch, 'divergence'),
      clippedShare: meanOf(ofEpoch, 'clippedShare'),
    };
  }
}

function meanOf(slopes: readonly Slope[], name: Exclude<keyof Slope, 'gradient'>): number {
  return mean(slopes.map((slope) => slope[name]));
}

/** Workloads count alike, or those with holding, which have far more decisions, would rule. */
function meanGradient(slopes: readonly Slope[]): Float32Array {
  const total = new Float32Array(slopes[0]!.gradient.length);
  for (const { gradient } of slopes) {
    for (let index = 0; index < total.length; index++) {
      total[index]! += gradient[index]! / slopes.length;
    }
  }
  return total;
}
