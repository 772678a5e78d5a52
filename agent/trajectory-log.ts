import { accessSync, constants, mkdirSync } from 'node:fs';
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { createStream, type RotatingFileStream } from 'rotating-file-stream';
import type { PlaceCommand } from '../core/commands';
import { InputError, messageOf } from '../core/input-error';
import type { PolicyDefinition } from '../core/policies/policy';
import { BYTES_PER_MB } from '../core/units';
import type { TrackedCall } from '../core/view/tracked-call';
import type { ReasonCounts } from '../adapters/reason-counts';
import type { AgentListener } from './listener';
import { decisionLine, outcomeLine } from './trajectory-records';

const FILES_KEPT = 16;
const MAX_BUFFERED_BYTES = 16 * BYTES_PER_MB;
/** A write goes through the thread pool, which costs more than a decision does. */
const BATCH = { maxCharacters: 2 ** 16, maxWaitMs: 200 };
const REOPEN_AFTER_MS = 10_000;
const FILE_NAME = /^trajectory-\d{8}T\d{9}Z-\d+\.jsonl$/;

/** Writes decisions and outcomes. A slow or full disk costs records, never a decision. */
export class TrajectoryLog implements AgentListener {
  private stream: RotatingFileStream;
  private openedAtMs = 0;
  private batch = '';
  private readonly flushing = setInterval(() => this.flush(), BATCH.maxWaitMs).unref();
  private pruning = Promise.resolve();

  constructor(
    private readonly directory: string,
    private readonly maxMb: number,
    private readonly dropped: ReasonCounts,
  ) {
    try {
      mkdirSync(directory, { recursive: true });
      accessSync(directory, constants.W_OK);
    } catch (error) {
      throw new InputError(`WHISKRANK_TRAJECTORY_DIR: ${messageOf(error)}`);
    }
    this.stream = this.open();
  }

  onDecision(command: PlaceCommand, policy: PolicyDefinition): void {
    this.write(decisionLine(command, policy));
  }

  onSettled(call: Readonly<TrackedCall>): void {
    this.write(outcomeLine(call));
  }

  async close(): Promise<void> {
    clearInterval(this.flushing);
    this.flush();
    // A failure has been counted by the error listener.
    await finished(this.stream.end()).catch(() => undefined);
    await this.pruning;
  }

  private open(): RotatingFileStream {
    const { directory, maxMb, dropped } = this;
    this.openedAtMs = performance.now();
    // Every start gets new files, so that nothing is appended to a line cut off by a crash.
    const fileName = (_time: number | Date, index?: number): string =>
      `trajectory-${new Date().toISOString().replace(/[-:.]/g, '')}-${index}.jsonl`;
    const stream = createStream(fileName, {
      path: directory,
      immutable: true,
      interval: '1d',
      size: `${Math.floor(maxMb / FILES_KEPT)}M`,
    });
    // The library's own pruning would overlook the last file of every earlier run.
    stream.on('open', () => {
      this.pruning = this.pruning
        .then(() => deleteOldest(directory, maxMb * BYTES_PER_MB))
        .catch((error) => dropped.add('trajectory-prune-failed', messageOf(error)));
    });
    stream.on('error', (error) => dropped.add('trajectory-write-failed', messageOf(error)));
    return stream;
  }

  private write(line: string): void {
    if (!this.stream.writable) this.dropped.add('trajectory-write-failed');
    else if (this.stream.writableLength > MAX_BUFFERED_BYTES)
      this.dropped.add('trajectory-backlog');
    else this.batch += `${line}\n`;
    if (this.batch.length >= BATCH.maxCharacters) this.flush();
  }

  private flush(): void {
    if (this.batch !== '' && this.stream.writable) this.stream.write(this.batch);
    this.batch = '';
    // A disk that was full may have room again.
    const isDue = performance.now() - this.openedAtMs > REOPEN_AFTER_MS;
    if (!this.stream.writable && isDue) this.stream = this.open();
  }
}

async function deleteOldest(directory: string, keptBytes: number): Promise<void> {
  const names = (await readdir(directory)).filter((name) => FILE_NAME.test(name));
  let newerBytes = 0;
  for (const name of names.sort().reverse()) {
    const path = join(directory, name);
    const { size } = await stat(path);
    if (newerBytes > 0 && newerBytes + size > keptBytes) await rm(path);
    newerBytes += size;
  }
}
