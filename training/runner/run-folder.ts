import * as fs from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { lockOutput } from '../../adapters/files/output-lock';
import { replaceFile } from '../../adapters/files/replace-file';
import { changedInput, type InputDigests } from '../../core/episodes/input-digests';
import { InputError, messageOf } from '../../lib/input-error';
import { refuseLfsPointer } from '../../lib/lfs-pointer';
import { parseJson } from '../../lib/parse-json';
import type { EpisodeReport, TrainedModel } from './algorithm';
import {
  TRAINING_CHECKPOINT_VERSION,
  trainingCheckpointSchema,
  type TrainerState,
} from './checkpoint';
import { isModelCard, modelCard, type RunIdentity } from './model-card';
import { curveRecordOf, CURVES_FILE } from './tensorboard';

const EPISODE_LOG_VERSION = 1;
const CHECKPOINT_FILE = 'checkpoint.json';
const logLineSchema = z.looseObject({ episode: z.number() });

/** The `start` of the run in a folder, if it has one. `claim` reports a checkpoint that is unusable. */
export function savedStartIn(directory: string): string | undefined {
  const path = join(directory, CHECKPOINT_FILE);
  if (!fs.existsSync(path)) return undefined;
  const checkpoint = parseJson(trainingCheckpointSchema, fs.readFileSync(path, 'utf8'));
  return checkpoint && parseJson(z.object({ start: z.string() }), checkpoint.run)?.start;
}

/** Where a training run keeps its model, the model's card, its log, curves and checkpoint. */
export class RunFolder {
  readonly modelPath: string;
  readonly cardPath: string;
  readonly logPath: string;
  /** What `claim` read from the checkpoint, if the run is resumed. */
  resumedState: TrainerState | undefined;
  private readonly checkpointPath: string;
  private readonly curvesPath: string;

  constructor(
    private readonly directory: string,
    private readonly run: RunIdentity,
    private readonly inputs: InputDigests = {},
  ) {
    this.modelPath = resolve(directory, 'model.onnx');
    this.cardPath = resolve(directory, 'model.md');
    this.logPath = resolve(directory, 'episodes.jsonl');
    this.checkpointPath = join(directory, CHECKPOINT_FILE);
    this.curvesPath = join(directory, CURVES_FILE);
  }

  /**
   * Takes the folder for this process, so that a folder that cannot take the result is refused now
   * and not after the training. `otherPaths` are further files that this kind of run replaces.
   */
  claim(
    { resume = false, overwrite = false }: { resume?: boolean; overwrite?: boolean },
    otherPaths: readonly string[] = [],
  ): void {
    if (resume) this.resumedState = this.claimToResume();
    else this.claimForNewRun(overwrite, otherPaths);
  }

  /** Drops an earlier run's log and checkpoint. Its model stays until this run saves one. */
  dropEarlierRun(): void {
    fs.rmSync(this.checkpointPath, { force: true });
    replaceFile(this.logPath, '');
    this.redrawCurves();
  }

  logEpisode(report: EpisodeReport): void {
    fs.appendFileSync(this.logPath, `${JSON.stringify({ v: EPISODE_LOG_VERSION, ...report })}\n`);
    fs.appendFileSync(this.curvesPath, curveRecordOf(report, Date.now()));
  }

  saveCheckpoint(state: TrainerState): void {
    const logBytes = fs.statSync(this.logPath).size;
    const run = JSON.stringify(this.run);
    const checkpoint = {
      version: TRAINING_CHECKPOINT_VERSION,
      run,
      inputs: this.inputs,
      logBytes,
      state,
    };
    replaceFile(this.checkpointPath, JSON.stringify(checkpoint));
  }

  saveModel(model: TrainedModel): void {
    replaceFile(this.modelPath, model.onnx);
    replaceFile(this.cardPath, modelCard(model, this.run));
  }

  private claimForNewRun(overwrite: boolean, otherPaths: readonly string[]): void {
    try {
      fs.mkdirSync(this.directory, { recursive: true });
    } catch (error) {
      throw new InputError(`cannot write to ${this.directory}: ${messageOf(error)}`);
    }
    lockOutput(this.modelPath);
    // A run that failed before its first episode leaves an empty log, which is no loss.
    const earlier = [
      this.modelPath,
      this.checkpointPath,
      this.cardPath,
      this.logPath,
      ...otherPaths,
    ].find((path) => fs.statSync(path, { throwIfNoEntry: false })?.size);
    if (earlier && !overwrite) {
      const resume = fs.existsSync(this.checkpointPath) ? '--resume or ' : '';
      throw new InputError(`${earlier} exists; choose another --out, or add ${resume}--overwrite`);
    }
  }

  /** Returns the saved state, and drops what the log holds beyond it. */
  private claimToResume(): TrainerState {
    const path = this.checkpointPath;
    if (!fs.existsSync(path)) throw new InputError(`${path} does not exist; leave out --resume`);
    lockOutput(this.modelPath);
    const text = fs.readFileSync(path, 'utf8');
    refuseLfsPointer(path, text);
    const checkpoint = parseJson(trainingCheckpointSchema, text);
    if (!checkpoint) {
      throw new InputError(`${path} is not a checkpoint of version ${TRAINING_CHECKPOINT_VERSION}`);
    }
    if (checkpoint.run !== JSON.stringify(this.run)) {
      throw new InputError(`${path} is of another run; resume it with ${checkpoint.run}`);
    }
    const changed = changedInput(checkpoint.inputs, this.inputs);
    if (changed) {
      throw new InputError(
        `${path} is of another run: the contents of its ${changed} have changed; put them back, ` +
          'or choose another --out',
      );
    }
    if (fs.existsSync(this.cardPath) && !isModelCard(fs.readFileSync(this.cardPath, 'utf8'))) {
      throw new InputError(`${this.cardPath} has text of yours, and would be replaced; rename it`);
    }
    fs.appendFileSync(this.logPath, '');
    fs.truncateSync(this.logPath, Math.min(checkpoint.logBytes, fs.statSync(this.logPath).size));
    this.redrawCurves();
    return checkpoint.state;
  }

  /** The curves are only another form of the log, which may have been cut back or never had any. */
  private redrawCurves(): void {
    const lines = fs.readFileSync(this.logPath, 'utf8').split('\n');
    const reports = lines.flatMap((line) => parseJson(logLineSchema, line) ?? []);
    const nowMs = Date.now();
    replaceFile(this.curvesPath, Buffer.concat(reports.map((one) => curveRecordOf(one, nowMs))));
  }
}
