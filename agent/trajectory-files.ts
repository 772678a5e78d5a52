import { mkdir, open, readdir, rm, stat, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { sum } from '../lib/statistics';

const FILES_KEPT = 16;
const MAX_FILE_AGE_MS = 24 * 3_600_000;
const FILE_NAME = /^trajectory-\d{8}T\d{9}Z-\d+\.jsonl$/;

/**
 * The folder of the trajectory log. No file stays open between writes, since writes to a file that
 * has been deleted would succeed and be lost.
 */
export class TrajectoryFiles {
  /** Every start gets new files, so that nothing is appended to a line cut off by a crash. */
  private current: { name: string; bytes: number; begunAtMs: number } | undefined;
  private filesBegun = 0;

  constructor(
    private readonly directory: string,
    private readonly maxBytes: number,
  ) {}

  /** About how much a file takes before the next is begun. */
  private get fileBytes(): number {
    return this.maxBytes / FILES_KEPT;
  }

  /** Writes all of the lines, or throws and leaves none. Returns whether they began a file. */
  async append(lines: readonly Buffer[]): Promise<boolean> {
    const addedBytes = sum(lines.map(({ length }) => length));
    const { name, bytes, begunAtMs } = this.fileFor(addedBytes);
    const path = join(this.directory, name);
    this.current = undefined;
    await mkdir(this.directory, { recursive: true });
    const file = await open(path, 'a');
    try {
      const { size } = await file.stat();
      await writeAll(file, lines, addedBytes).catch(async (error: unknown) => {
        await (size === 0 ? rm(path) : file.truncate(size));
        if (size > 0) this.current = { name, bytes: size, begunAtMs };
        throw error;
      });
      this.current = { name, bytes: size + addedBytes, begunAtMs };
    } finally {
      await file.close();
    }
    return bytes === 0;
  }

  /** Deletes the oldest files beyond the cap, those of earlier runs included. */
  async prune(): Promise<void> {
    const names = (await readdir(this.directory)).filter((name) => FILE_NAME.test(name));
    let newerBytes = 0;
    for (const name of names.sort().reverse()) {
      // After the clock is set back, the current file has the oldest name.
      if (name === this.current?.name) continue;
      const path = join(this.directory, name);
      newerBytes += (await stat(path)).size;
      if (newerBytes > this.maxBytes) await rm(path);
    }
  }

  private fileFor(addedBytes: number): NonNullable<TrajectoryFiles['current']> {
    const { current } = this;
    const nowMs = performance.now();
    const hasRoom = current && current.bytes + addedBytes <= this.fileBytes;
    if (hasRoom && nowMs - current.begunAtMs < MAX_FILE_AGE_MS) return current;
    const time = new Date().toISOString().replace(/[-:.]/g, '');
    return { name: `trajectory-${time}-${++this.filesBegun}.jsonl`, bytes: 0, begunAtMs: nowMs };
  }
}

async function writeAll(file: FileHandle, chunks: readonly Buffer[], bytes: number): Promise<void> {
  const { bytesWritten } = await file.writev([...chunks]);
  // A disk that fills up takes a part without an error. Writing the rest then gives the reason.
  if (bytesWritten < bytes) await file.appendFile(Buffer.concat(chunks).subarray(bytesWritten));
}
