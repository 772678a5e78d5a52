import { Random } from '../../lib/random';
import { mean } from '../../lib/statistics';
import { exportModel } from '../network/export-model';
import { Ppo, type UpdateDiagnostics } from '../ppo/ppo';
import type { Algorithm, Checkpoints, EpisodeReport, TrainedModel } from '../runner/algorithm';
import type { TrainerState } from '../runner/checkpoint';
import { Validation } from '../runner/validation';
import { featureSetOf, networkOf, type RoundPreset } from './preset';
import type { Assignment, Worker } from './worker';

interface RoundReport extends EpisodeReport {
  readonly update: UpdateDiagnostics & { readonly explainedVariance: number };
}

/**
 * PPO with no critic. A step is a round: several runs of each of several workloads, and one update.
 * The runs of a workload are compared with each other, which takes the place of a critic.
 */
export class RoundTrainer implements Algorithm {
  steps = 0;
  episodes = 0;
  readonly validation: Validation;
  readonly checkpoints: Checkpoints = {
    intervalSteps: 1,
    state: () => this.state(),
    restore: (state) => this.restore(state),
  };
  private readonly parameters: Float32Array;
  private readonly ppo: Ppo;

  constructor(
    private readonly preset: RoundPreset,
    private readonly worker: Worker,
    seed: number,
  ) {
    this.parameters = networkOf(preset).randomise(new Random(seed, 'actor')).parameters;
    this.ppo = new Ppo(preset.ppo, this.parameters);
    this.validation = new Validation(
      preset.validation,
      {
        logField: 'validation',
        onTie: 'earlier',
        costOf: async (parameters, workloads) =>
          geometricMean(await worker.validate(parameters, workloads)),
      },
      this.parameters.slice(),
    );
  }

  async step(episodesLeft: number): Promise<RoundReport> {
    const { worker, parameters } = this;
    const { workloadsPerRound, runsPerWorkload, minibatches } = this.preset;
    const episodes = Math.min(episodesLeft, workloadsPerRound * runsPerWorkload);
    const assignments: Assignment[] = [];
    for (let left = episodes; left > 0; left -= runsPerWorkload) {
      const workload = this.steps * workloadsPerRound + assignments.length;
      assignments.push({ workload, runs: Math.min(left, runsPerWorkload) });
    }
    const summaries = await worker.rollOut(parameters, assignments);

    // The decisions stay in the workers, so a minibatch is known here only by its index.
    const diagnostics = await this.ppo.update(
      {
        minibatches: () => Array.from({ length: minibatches }, (_, index) => index),
        policyGradients: (index) => worker.gradients(parameters, index),
      },
      this.steps,
    );
    this.validation.addToAverage(parameters, 1 + this.steps / 4);
    this.steps++;
    this.episodes += episodes;

    const explainedVariance = mean(summaries.map((summary) => summary.explainedVariance));
    return {
      episode: this.episodes,
      meanFctMs: mean(summaries.map(({ meanFctMs }) => meanFctMs)),
      update: { ...diagnostics, explainedVariance },
    };
  }

  model(): TrainedModel {
    const { featureSet, hiddenUnits, runsPerWorkload, ppo, objective } = this.preset;
    const best = this.validation.best!;
    const mlp = networkOf(this.preset);
    mlp.parameters.set(best.parameters);
    return {
      onnx: exportModel(featureSetOf(this.preset), mlp),
      parameters: mlp.parameters.length,
      episodes: this.episodes,
      facts: [
        `Inputs: \`${featureSet}\``,
        `Network: ${[mlp.inputCount, ...hiddenUnits, mlp.outputCount].join('-')} with tanh`,
        `Update: PPO-clip, ${ppo.epochs} epochs, clip ${ppo.clip}, ` +
          `${runsPerWorkload} runs of each workload`,
        `Kept: the weights after ${best.episodes} episodes, whose validation ` +
          `${objective ? 'cost' : 'time'} was ${best.validation.toFixed(3)} of \`hiku\`'s`,
      ],
    };
  }

  private state(): TrainerState {
    return {
      rounds: this.steps,
      episodes: this.episodes,
      parameters: [...this.parameters],
      averaged: [...this.validation.averaged],
      optimiser: this.ppo.actorOptimiser.state(),
      best: this.validation.best,
    };
  }

  private restore({ rounds, episodes, parameters, averaged, optimiser, best }: TrainerState): void {
    this.steps = rounds;
    this.episodes = episodes;
    this.parameters.set(parameters);
    this.ppo.actorOptimiser.restore(optimiser);
    this.validation.averaged.set(averaged);
    this.validation.best = best;
  }
}

function geometricMean(values: readonly number[]): number {
  return Math.exp(mean(values.map(Math.log)));
}
