const CHUNK_BYTES = 64 * 1024;
const MAX_SPARES = 64;
/** Of one UTF-16 unit in UTF-8. */
const MAX_BYTES_PER_CHARACTER = 3;

/**
 * Gathers a long text as UTF-8. The garbage collector would move pieces that were kept as strings, and
 * joining them would be one long step. Its owner bounds it.
 */
export class TextChunks {
  bytes = 0;
  /** Each earlier buffer, with how much of it was used. */
  private readonly full: { chunk: Buffer; used: number }[] = [];
  private chunk: Buffer = Buffer.alloc(0);
  private used = 0;

  /** It takes its buffers from `spares` while there are any. */
  constructor(private readonly spares: Buffer[] = []) {}

  add(text: string): void {
    this.write(text, MAX_BYTES_PER_CHARACTER * text.length, 'utf8');
  }

  /** Quicker than `add`, for a text that is known to be ASCII. */
  addAscii(text: string): void {
    this.write(text, text.length, 'latin1');
  }

  chunks(): Buffer[] {
    const earlier = this.full.map(({ chunk, used }) => chunk.subarray(0, used));
    return [...earlier, this.chunk.subarray(0, this.used)];
  }

  /**
   * Gives its buffers to `spares`, after which it must not be used. Buffers that are made and dropped
   * at a high rate bring on full collections.
   */
  recycle(maxSpares = MAX_SPARES): void {
    for (const chunk of [...this.full.map(({ chunk }) => chunk), this.chunk]) {
      if (chunk.length === CHUNK_BYTES && this.spares.length < maxSpares) this.spares.push(chunk);
    }
  }

  private write(text: string, maxBytes: number, encoding: 'utf8' | 'latin1'): void {
    if (this.used + maxBytes > this.chunk.length) {
      if (this.used > 0) this.full.push({ chunk: this.chunk, used: this.used });
      const spare = maxBytes <= CHUNK_BYTES ? this.spares.pop() : undefined;
      this.chunk = spare ?? Buffer.allocUnsafe(Math.max(CHUNK_BYTES, maxBytes));
      this.used = 0;
    }
    const written = this.chunk.write(text, this.used, encoding);
    this.used += written;
    this.bytes += written;
  }
}
