import { closeSync, constants, fstatSync, ftruncateSync, openSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError, messageOf } from '../../lib/input-error';

/** Opened before a run, so that a bad path fails at once. Old content lasts until the first write. */
export class OutputFile {
  readonly path: string;
  private readonly descriptor: number;
  private isWritten = false;

  constructor(path: string) {
    this.path = resolve(path);
    this.descriptor = this.attempt(() => openSync(path, constants.O_WRONLY | constants.O_CREAT));
  }

  /** Blocks until the text is handed over, so that a slow disk queues nothing in memory. */
  write(text: string): void {
    this.attempt(() => {
      // A pipe cannot be truncated.
      if (!this.isWritten && fstatSync(this.descriptor).isFile()) ftruncateSync(this.descriptor);
      this.isWritten = true;
      writeFileSync(this.descriptor, text);
    });
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private attempt<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw new InputError(`cannot write to ${this.path}: ${messageOf(error)}`);
    }
  }
}
