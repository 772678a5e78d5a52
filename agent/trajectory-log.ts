import { accessSync, constants, mkdirSync } from 'node:fs';
import type { PlaceCommand } from '../core/scheduling/commands';
import { InputError, messageOf } from '../lib/input-error';
import type { PolicyDefinition } from '../core/policies/policy';
import { BYTES_PER_MB } from '../lib/units';
import type { TrackedCall } from '../core/view/tracked-call';
import type { ReasonCounts } from '../adapters/process/reason-counts';
import type { AgentListener } from './listener';
import { TrajectoryFiles } from './trajectory-files';
import { decisionLine, outcomeLine } from './trajectory-records';

const MAX_WAITING_CHARACTERS = 16 * BYTES_PER_MB;
/** A write goes through the thread pool several times, which costs more than a decision does. */
const BATCH = { minCharacters: 2 ** 18, maxWaitMs: 200 };

/**
 * Writes decisions and outcomes. A slow or full disk costs records, each counted, never a decision.
 */
export class TrajectoryLog implements AgentListener {
  private readonly files: TrajectoryFiles;
  private readonly waiting: string[] = [];
  private waitingCharacters = 0;
  private writing: Promise<void> | undefined;
  private readonly flushing = setInterval(() => this.flush(), BATCH.maxWaitMs).unref();

  constructor(
    directory: string,
    maxMb: number,
    private readonly dropped: ReasonCounts,
  ) {
    try {
      mkdirSync(directory, { recursive: true });
      accessSync(directory, constants.W_OK);
    } catch (error) {
      throw new InputError(`WHISKRANK_TRAJECTORY_DIR: ${messageOf(error)}`);
    }
    this.files = new TrajectoryFiles(directory, maxMb * BYTES_PER_MB);
  }

  onDecision(command: PlaceCommand, policy: PolicyDefinition): void {
    this.add(decisionLine(command, policy));
  }

  onSettled(call: Readonly<TrackedCall>): void {
    this.add(outcomeLine(call));
  }

  async close(): Promise<void> {
    clearInterval(this.flushing);
    for (this.flush(); this.writing; this.flush()) await this.writing;
  }

  private add(line: string): void {
    if (this.waitingCharacters > MAX_WAITING_CHARACTERS) {
      return this.dropped.add('trajectory-backlog');
    }
    this.waiting.push(line);
    this.waitingCharacters += line.length;
    if (this.waitingCharacters >= BATCH.minCharacters) this.flush();
  }

  private flush(): void {
    if (this.writing || this.waiting.length === 0) return;
    this.writing = this.writeBatch().finally(() => {
      this.writing = undefined;
      if (this.waitingCharacters >= BATCH.minCharacters) this.flush();
    });
  }

  private async writeBatch(): Promise<void> {
    const { files, waiting, dropped } = this;
    let [records, characters] = [0, 0];
    do characters += waiting[records++]!.length;
    while (records < waiting.length && characters + waiting[records]!.length <= files.fileBytes);
    const lines = Buffer.from(`${waiting.splice(0, records).join('\n')}\n`);
    try {
      if (!(await files.append(lines))) return;
      await files
        .prune()
        .catch((error) => dropped.add('trajectory-prune-failed', messageOf(error)));
    } catch (error) {
      dropped.add('trajectory-write-failed', messageOf(error), records);
    } finally {
      this.waitingCharacters -= characters;
    }
  }
}
