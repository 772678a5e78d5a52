import * as fs from 'node:fs';
import { join, resolve } from 'node:path';
import { replaceFile } from '../adapters/replace-file';
import { InputError, messageOf } from '../core/input-error';
import { parseJson } from '../core/protocol/parse-json';
import { modelCard, type RunIdentity } from './model-card';
import type { EpisodeReport, TrainedModel } from './results';
import {
  TRAINING_CHECKPOINT_VERSION,
  trainingCheckpointSchema,
  type TrainerState,
} from './rounds/checkpoint';

const EPISODE_LOG_VERSION = 1;

/** A finished run, with what the command reports of it as JSON and as text. */
export interface TrainingRun {
  readonly model: TrainedModel;
  readonly folder: RunFolder;
  readonly figures: object;
  readonly lines: readonly string[];
}

/** Where a training run keeps its model, the model's card, its log and its checkpoint. */
export class RunFolder {
  readonly modelPath: string;
  readonly cardPath: string;
  readonly logPath: string;
  private readonly checkpointPath: string;

  constructor(
    private readonly directory: string,
    private readonly run: RunIdentity,
  ) {
    this.modelPath = resolve(directory, 'model.onnx');
    this.cardPath = resolve(directory, 'model.md');
    this.logPath = resolve(directory, 'episodes.jsonl');
    this.checkpointPath = join(directory, 'checkpoint.json');
  }

  /** Fails now, not after the training, if the folder cannot take the result. */
  prepare({ overwrite }: { overwrite: boolean }): void {
    const earlier = [this.modelPath, this.checkpointPath].find((path) => fs.existsSync(path));
    if (earlier && !overwrite) {
      const resume = fs.existsSync(this.checkpointPath) ? '--resume or ' : '';
      throw new InputError(`${earlier} exists; choose another --out, or add ${resume}--overwrite`);
    }
    try {
      fs.mkdirSync(this.directory, { recursive: true });
      fs.accessSync(this.directory, fs.constants.W_OK);
    } catch (error) {
      throw new InputError(`cannot write to ${this.directory}: ${messageOf(error)}`);
    }
  }

  /** Drops an earlier run's log and checkpoint. */
  begin(options: { overwrite: boolean }): void {
    this.prepare(options);
    fs.rmSync(this.checkpointPath, { force: true });
    fs.writeFileSync(this.logPath, '');
  }

  /** Returns the saved state, and drops what the log holds beyond it. */
  resume(): TrainerState {
    const path = this.checkpointPath;
    if (!fs.existsSync(path)) throw new InputError(`${path} does not exist; leave out --resume`);
    const checkpoint = parseJson(trainingCheckpointSchema, fs.readFileSync(path, 'utf8'));
    if (!checkpoint) {
      throw new InputError(`${path} is not a checkpoint of version ${TRAINING_CHECKPOINT_VERSION}`);
    }
    if (checkpoint.run !== JSON.stringify(this.run)) {
      throw new InputError(`${path} is of another run; resume it with ${checkpoint.run}`);
    }
    fs.appendFileSync(this.logPath, '');
    fs.truncateSync(this.logPath, Math.min(checkpoint.logBytes, fs.statSync(this.logPath).size));
    return checkpoint.state;
  }

  logEpisode(report: EpisodeReport): void {
    fs.appendFileSync(this.logPath, `${JSON.stringify({ v: EPISODE_LOG_VERSION, ...report })}\n`);
  }

  saveCheckpoint(state: TrainerState): void {
    const logBytes = fs.statSync(this.logPath).size;
    const run = JSON.stringify(this.run);
    const checkpoint = { version: TRAINING_CHECKPOINT_VERSION, run, logBytes, state };
    replaceFile(this.checkpointPath, JSON.stringify(checkpoint));
  }

  saveModel(model: TrainedModel): void {
    replaceFile(this.modelPath, model.onnx);
    replaceFile(this.cardPath, modelCard(model, this.run));
  }
}
