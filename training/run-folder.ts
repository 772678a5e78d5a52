import { appendFileSync, existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError, messageOf } from '../core/input-error';
import type { EpisodeReport } from './trainer';

const EPISODE_LOG_VERSION = 1;

/** Where a training run leaves its model, the model's card and a line for each episode. */
export class RunFolder {
  readonly modelPath: string;
  readonly cardPath: string;
  private readonly logPath: string;

  /** Fails now, not after the training, if the folder cannot take the result. */
  constructor(directory: string, { overwrite }: { overwrite: boolean }) {
    this.modelPath = resolve(directory, 'model.onnx');
    this.cardPath = resolve(directory, 'model.md');
    this.logPath = join(directory, 'episodes.jsonl');
    if (!overwrite && existsSync(this.modelPath)) {
      throw new InputError(`${this.modelPath} exists; choose another --out, or add --overwrite`);
    }
    try {
      mkdirSync(directory, { recursive: true });
      writeFileSync(this.logPath, '');
    } catch (error) {
      throw new InputError(`cannot write to ${directory}: ${messageOf(error)}`);
    }
  }

  logEpisode(report: EpisodeReport): void {
    appendFileSync(this.logPath, `${JSON.stringify({ v: EPISODE_LOG_VERSION, ...report })}\n`);
  }

  saveModel(onnx: Uint8Array, card: string): void {
    // Renamed into place, so that an agent never loads half a file.
    const partialPath = `${this.modelPath}.partial`;
    writeFileSync(partialPath, onnx);
    renameSync(partialPath, this.modelPath);
    writeFileSync(this.cardPath, card);
  }
}
