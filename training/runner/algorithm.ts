import type { TrainerState } from './checkpoint';
import type { Validation } from './validation';

/** A line of `episodes.jsonl`, without its version. Each algorithm adds fields of its own. */
export interface EpisodeReport {
  readonly episode: number;
  /** This is of the exploring policy, which does worse than the same network choosing its best. */
  readonly meanFctMs: number;
}

export interface TrainedModel {
  readonly onnx: Uint8Array;
  readonly parameters: number;
  readonly episodes: number;
  /** Under a validation, after how many of those it had these weights. */
  readonly keptEpisodes?: number;
  /** What the model card says of how the model was trained, a line each. */
  readonly facts: readonly string[];
}

/** A way of learning. `runTraining` decides when it steps, is validated, is saved and stops. */
export interface Algorithm {
  /** The steps that it has taken, including those before a resume. */
  readonly steps: number;
  /** The episodes that those steps have played. */
  readonly episodes: number;
  /** If it has a validation, its model is the best one validated, and otherwise the latest. */
  readonly validation?: Validation;
  /** Without these, a run cannot be resumed. */
  readonly checkpoints?: Checkpoints;
  /** Plays at least one episode and at most `episodesLeft`, and learns from them. */
  step(episodesLeft: number): Promise<EpisodeReport>;
  /**
   * Called when the steps have ended and been saved, and may go back to the model that the run began
   * with. An algorithm that has it must have a `model` before its first step, and no later one is
   * written until it has returned.
   */
  readonly lastCheck?: () => Promise<void>;
  model(): TrainedModel;
}

export interface Checkpoints {
  /** A checkpoint is written after every so many steps, and after the last. */
  readonly intervalSteps: number;
  /** Whether one is also written before the first step, so that even that can be interrupted. */
  readonly atStart?: boolean;
  state(): TrainerState;
  restore(state: TrainerState): void;
}
