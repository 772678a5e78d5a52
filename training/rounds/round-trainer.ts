import { Random } from '../../lib/random';
import { mean } from '../../lib/statistics';
import { exportModel } from '../network/export-model';
import { Ppo, type UpdateDiagnostics } from '../ppo/ppo';
import type { Algorithm, Checkpoints, EpisodeReport, TrainedModel } from '../runner/algorithm';
import type { TrainerState } from '../runner/checkpoint';
import { Validation } from '../runner/validation';
import { isConfirmed } from './confirmation';
import { Finds } from './finds';
import { featureSetOf, networkOf, untrainedNetworkOf, type RoundPreset } from './preset';
import { widened } from './widened-state';
import type { Assignment, Worker } from './worker';

/** Where `hiku` collapses, the size of the win is mostly luck, and would drown all other workloads. */
const LEAST_RATIO = 0.25;

interface RoundReport extends EpisodeReport {
  readonly update: UpdateDiagnostics & { readonly explainedVariance: number };
  /** After a hunt, the share of its workloads on which the network trailed a rule. */
  readonly trailedShare?: number;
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
  readonly lastCheck: Algorithm['lastCheck'];
  private readonly parameters: Float32Array;
  private readonly ppo: Ppo;
  private readonly finds: Finds | undefined;
  /** What `firstParameters` cost on each workload of the validation. */
  private firstCosts: number[] | undefined;

  /** `firstParameters` are a model's, which the result is then never worse than by its validation. */
  constructor(
    private readonly preset: RoundPreset,
    private readonly worker: Worker,
    seed: number,
    private readonly firstParameters?: Float32Array,
  ) {
    this.parameters =
      firstParameters?.slice() ?? untrainedNetworkOf(preset, new Random(seed, 'actor')).parameters;
    this.finds = preset.hunt && new Finds(preset.hunt);
    this.ppo = new Ppo(preset.ppo, this.parameters);
    this.validation = new Validation(
      preset.validation,
      {
        logField: firstParameters ? 'validationOfStart' : 'validation',
        onTie: 'earlier',
        costOf: (parameters, workloads) => this.costOf(parameters, workloads),
      },
      this.parameters.slice(),
    );
    this.lastCheck = firstParameters && (() => this.confirmAgainst(firstParameters));
    if (firstParameters) this.goBackTo(firstParameters);
  }

  async step(episodesLeft: number): Promise<RoundReport> {
    const { worker, parameters } = this;
    const { workloadsPerRound, runsPerWorkload, minibatches } = this.preset;
    const episodes = Math.min(episodesLeft, workloadsPerRound * runsPerWorkload);
    const replays = this.finds?.nextReplays() ?? [];
    const assignments: Assignment[] = [];
    for (let left = episodes; left > 0; left -= runsPerWorkload) {
      const workload = replays.pop() ?? this.steps * workloadsPerRound + assignments.length;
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
    const trailedShare = await this.finds?.huntAfter(this.steps, (workloads) =>
      worker.contest(this.validation.averaged, workloads),
    );

    const explainedVariance = mean(summaries.map((summary) => summary.explainedVariance));
    return {
      episode: this.episodes,
      meanFctMs: mean(summaries.map(({ meanFctMs }) => meanFctMs)),
      update: { ...diagnostics, explainedVariance },
      trailedShare,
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
      keptEpisodes: best.episodes,
      facts: [
        `Inputs: \`${featureSet}\``,
        `Network: ${[mlp.inputCount, ...hiddenUnits, mlp.outputCount].join('-')} with tanh` +
          (mlp.shortcut ? ', and a linear shortcut from the inputs to the outputs' : ''),
        `Update: PPO-clip, ${ppo.epochs} epochs, clip ${ppo.clip}, ` +
          `${runsPerWorkload} runs of each workload`,
        `Kept: the weights after ${best.episodes} episodes, whose validation ` +
          `${objective ? 'cost' : 'time'} was ${best.validation.toFixed(3)} of ` +
          (this.firstParameters ? "the starting model's" : "`hiku`'s"),
      ],
    };
  }

  /** The checkpoint keeps weights that are turned down here, so a resumed run can build on them. */
  private async confirmAgainst(first: Float32Array): Promise<void> {
    const { episodes, parameters } = this.validation.best!;
    if (episodes === 0) return;
    const tuned = Float32Array.from(parameters);
    if (!(await isConfirmed(tuned, first, this.preset, this.worker))) this.goBackTo(first);
  }

  private goBackTo(first: Float32Array): void {
    this.validation.best = { validation: 1, episodes: 0, parameters: [...first] };
  }

  /** A model that is being tuned is its own yardstick, since it may be far ahead of `hiku`. */
  private async costOf(parameters: Float32Array, workloads: number[]): Promise<number> {
    const { worker, firstParameters } = this;
    if (firstParameters) this.firstCosts ??= await worker.validate(firstParameters, workloads);
    const costs = await worker.validate(parameters, workloads);
    return meanRatio(costs.map((cost, at) => cost / (this.firstCosts?.[at] ?? 1)));
  }

  private state(): TrainerState {
    return {
      rounds: this.steps,
      episodes: this.episodes,
      parameters: [...this.parameters],
      averaged: [...this.validation.averaged],
      optimiser: this.ppo.actorOptimiser.state(),
      best: this.validation.best,
      finds: this.finds?.workloads,
    };
  }

  private restore(saved: TrainerState): void {
    const state = widened(saved, networkOf(this.preset));
    this.validation.isBestOutdated = true;
    const { rounds, episodes, parameters, averaged, optimiser, best, finds = [] } = state;
    this.finds?.workloads.push(...finds);
    this.steps = rounds;
    this.episodes = episodes;
    this.parameters.set(parameters);
    this.ppo.actorOptimiser.restore(optimiser);
    this.validation.averaged.set(averaged);
    this.validation.best = best;
  }
}

function meanRatio(ratios: readonly number[]): number {
  return Math.exp(mean(ratios.map((ratio) => Math.log(Math.max(LEAST_RATIO, ratio)))));
}
