import type { TrainerState } from './checkpoint';
import { validationWorkloads } from './seeds';

export interface ValidationSettings {
  /** How many held-out workloads each validation plays. */
  readonly episodes: number;
  /** A validation follows every so many steps, and the last. */
  readonly intervalSteps: number;
  /** What is validated is a moving average of the weights over about this many steps. */
  readonly averagedSteps: number;
}

export interface ValidationMetric {
  /** The field of the episode log that takes the cost. */
  readonly logField: string;
  /** Which of two sets of weights to keep if their costs are equal. */
  readonly onTie: 'earlier' | 'later';
  /** The cost of these weights on these workloads. Lower is better. */
  costOf(parameters: Float32Array, workloads: number[]): Promise<number>;
}

/**
 * Averages the weights as they are trained, tries that average on workloads that training never
 * draws, and remembers the best. The average is steadier than the weights after any one step.
 */
export class Validation {
  best: TrainerState['best'] = null;
  /** A saved cost may be of another simulator or validation, so it is measured again before use. */
  isBestOutdated = false;

  constructor(
    readonly settings: ValidationSettings,
    readonly metric: ValidationMetric,
    readonly averaged: Float32Array,
  ) {}

  /** Early in a run, `maxSteps` shortens the memory, so that the random first weights fade. */
  addToAverage(parameters: Float32Array, maxSteps: number): void {
    const { averaged } = this;
    const gain = 1 / Math.min(this.settings.averagedSteps, maxSteps);
    for (let index = 0; index < parameters.length; index++) {
      averaged[index]! += gain * (parameters[index]! - averaged[index]!);
    }
  }

  /** Returns the cost of the present average, and keeps that average if it is the best so far. */
  async run(episodesTrained: number): Promise<number> {
    const { averaged, best, metric, settings } = this;
    const workloads = validationWorkloads(settings.episodes);
    if (best && this.isBestOutdated) {
      best.validation = await metric.costOf(Float32Array.from(best.parameters), workloads);
      this.isBestOutdated = false;
    }
    const cost = await metric.costOf(averaged, workloads);
    if (!best || cost < best.validation || (cost === best.validation && metric.onTie === 'later')) {
      this.best = { validation: cost, episodes: episodesTrained, parameters: [...averaged] };
    }
    return cost;
  }
}
