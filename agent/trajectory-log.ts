import { accessSync, constants, mkdirSync } from 'node:fs';
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { createStream, type RotatingFileStream } from 'rotating-file-stream';
import type { PlaceCommand } from '../core/commands';
import { InputError, messageOf } from '../core/input-error';
import type { PolicyDefinition } from '../core/policies/policy';
import {
  TRAJECTORY_VERSION,
  type DecisionRecord,
  type OutcomeRecord,
} from '../core/trajectory-format';
import { BYTES_PER_MB } from '../core/units';
import type { TrackedCall } from '../core/view/tracked-call';
import type { ReasonCounts } from './counters';
import type { AgentListener } from './listener';

const FILES_KEPT = 16;
const MAX_BUFFERED_BYTES = 16 * BYTES_PER_MB;
/** A write goes through the thread pool, which costs more than a decision does. */
const BATCH = { maxCharacters: 2 ** 16, maxWaitMs: 200 };
const FILE_NAME = /^trajectory-\d{8}T\d{9}Z-\d+\.jsonl$/;

/** Writes decisions and outcomes. A slow or full disk costs records, never a decision. */
export class TrajectoryLog implements AgentListener {
  private readonly stream: RotatingFileStream;
  private batch = '';
  private readonly flushing = setInterval(() => this.flush(), BATCH.maxWaitMs).unref();
  private pruning = Promise.resolve();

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
    // Every start gets new files, so that nothing is appended to a line cut off by a crash.
    const fileName = (_time: number | Date, index?: number): string =>
      `trajectory-${new Date().toISOString().replace(/[-:.]/g, '')}-${index}.jsonl`;
    this.stream = createStream(fileName, {
      path: directory,
      immutable: true,
      interval: '1d',
      size: `${Math.floor(maxMb / FILES_KEPT)}M`,
    });
    // The library's own pruning would overlook the last file of every earlier run.
    this.stream.on('open', () => {
      this.pruning = this.pruning
        .then(() => deleteOldest(directory, maxMb * BYTES_PER_MB))
        .catch((error) => dropped.add('trajectory-prune-failed', messageOf(error)));
    });
    this.stream.on('error', (error) => dropped.add('trajectory-write-failed', messageOf(error)));
  }

  onDecision(command: PlaceCommand, policy: PolicyDefinition): void {
    const { arrival, request, scoring, ranked } = command;
    const record: Omit<DecisionRecord, 'features'> = {
      v: TRAJECTORY_VERSION,
      type: 'decision',
      atMs: request.nowMs,
      callId: arrival.callId,
      controller: arrival.controller,
      action: arrival.action.name,
      shadow: arrival.shadow ?? false,
      policy: policy.name,
      model: policy.model?.sha256 ?? null,
      featureSet: policy.model?.featureSet ?? null,
      candidates: request.candidates.map(({ id }) => id),
      scores: Array.from(scoring.scores),
      ranked,
    };
    // Base64 needs no escaping, and searching it for any was most of a record's cost.
    this.write(`${JSON.stringify(record).slice(0, -1)},"features":${jsonOf(scoring.features)}}`);
  }

  onSettled(call: Readonly<TrackedCall>): void {
    const { timing } = call;
    const record: OutcomeRecord = {
      v: TRAJECTORY_VERSION,
      type: 'outcome',
      callId: call.callId,
      action: call.action.name,
      invoker: call.invokerId,
      fallback: call.fallback,
      waitedMs: call.waitedMs,
      placedAtMs: call.placedAtMs,
      completedAtMs: call.completedAtMs!,
      outcome: call.acknowledgement!,
      guessedCold: call.guessedCold,
      timing: timing
        ? {
            invoker: timing.invoker,
            waitMs: timing.waitMs,
            initMs: timing.initMs,
            runMs: timing.runMs,
            statusCode: timing.statusCode,
          }
        : null,
    };
    this.write(JSON.stringify(record));
  }

  async close(): Promise<void> {
    clearInterval(this.flushing);
    this.flush();
    // A failure has been counted by the error listener.
    await finished(this.stream.end()).catch(() => undefined);
    await this.pruning;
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
  }
}

function jsonOf(features: Float32Array | undefined): string {
  if (!features) return 'null';
  const { buffer, byteOffset, byteLength } = features;
  return `"${Buffer.from(buffer, byteOffset, byteLength).toString('base64')}"`;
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
