import { accessSync, constants, mkdirSync } from 'node:fs';
import type { PlaceCommand } from '../core/scheduling/commands';
import { InputError, messageOf } from '../lib/input-error';
import type { PolicyDefinition } from '../core/policies/policy';
import { TextChunks } from '../lib/text-chunks';
import { BYTES_PER_MB } from '../lib/units';
import type { TrackedCall } from '../core/view/tracked-call';
import type { ReasonCounts } from '../adapters/process/reason-counts';
import type { AgentListener } from './listener';
import { TrajectoryFiles } from './trajectory-files';
import { decisionPieces, outcomeLine } from './trajectory-records';

const MAX_WAITING_BYTES = 16 * BYTES_PER_MB;
/**
 * A write goes through the thread pool several times, which costs more than a decision does. A batch
 * is smaller than the smallest file.
 */
const BATCH = { fullBytes: 0.75 * BYTES_PER_MB, maxWaitMs: 200 };

class Batch extends TextChunks {
  records = 0;
}

/**
 * Writes decisions and outcomes. A slow or full disk costs records, each counted, never a decision.
 */
export class TrajectoryLog implements AgentListener {
  private readonly files: TrajectoryFiles;
  /** The oldest first. Records are added to the last. */
  private readonly waiting: Batch[] = [];
  private waitingBytes = 0;
  private readonly spareBuffers: Buffer[] = [];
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
    this.add(...decisionPieces(command, policy));
  }

  onSettled(call: Readonly<TrackedCall>): void {
    this.add(outcomeLine(call));
  }

  async close(): Promise<void> {
    clearInterval(this.flushing);
    for (this.flush(); this.writing; this.flush()) await this.writing;
  }

  private add(start: string, ascii = '', end = ''): void {
    if (this.waitingBytes > MAX_WAITING_BYTES) return this.dropped.add('trajectory-backlog');
    let batch = this.waiting.at(-1);
    if (!batch || isFull(batch)) this.waiting.push((batch = new Batch(this.spareBuffers)));
    const { bytes } = batch;
    batch.add(start);
    if (ascii) batch.addAscii(ascii);
    batch.add(`${end}\n`);
    batch.records++;
    this.waitingBytes += batch.bytes - bytes;
    if (isFull(batch)) this.flush();
  }

  private flush(): void {
    if (this.writing || this.waiting.length === 0) return;
    this.writing = this.write(this.waiting.shift()!).finally(() => {
      this.writing = undefined;
      if (this.waiting[0] && isFull(this.waiting[0])) this.flush();
    });
  }

  private async write(batch: Batch): Promise<void> {
    const { files, dropped } = this;
    try {
      if (!(await files.append(batch.chunks()))) return;
      await files
        .prune()
        .catch((error) => dropped.add('trajectory-prune-failed', messageOf(error)));
    } catch (error) {
      dropped.add('trajectory-write-failed', messageOf(error), batch.records);
    } finally {
      this.waitingBytes -= batch.bytes;
      batch.recycle();
    }
  }
}

function isFull({ bytes }: Batch): boolean {
  return bytes >= BATCH.fullBytes;
}
