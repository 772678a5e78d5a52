const CHUNK_BYTES = 64 * 1024;
/** Of one UTF-16 unit in UTF-8. */
const MAX_BYTES_PER_CHARACTER = 3;

/**
 * Gathers a long text as UTF-8. The garbage collector would move pieces that were kept as strings, and
 * joining them would be one long step. Its owner bounds it.
 */
export class TextChunks {
  bytes = 0;
  private readonly full: Buffer[] = [];
  private chunk = Buffer.alloc(0);
  private used = 0;

  add(text: string): void {
    this.write(text, MAX_BYTES_PER_CHARACTER * text.length, 'utf8');
  }

  /** Quicker than `add`, for a text that is known to be ASCII. */
  addAscii(text: string): void {
    this.write(text, text.length, 'latin1');
  }

  chunks(): Buffer[] {
    return [...this.full, this.chunk.subarray(0, this.used)];
  }

  private write(text: string, maxBytes: number, encoding: 'utf8' | 'latin1'): void {
    if (this.used + maxBytes > this.chunk.length) {
      if (this.used > 0) this.full.push(this.chunk.subarray(0, this.used));
      this.chunk = Buffer.allocUnsafe(Math.max(CHUNK_BYTES, maxBytes));
      this.used = 0;
    }
    const written = this.chunk.write(text, this.used, encoding);
    this.used += written;
    this.bytes += written;
  }
}
