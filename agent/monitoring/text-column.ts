/** A text for each slot, copied so that no string is kept alive. A longer one is cut short. */
export class TextColumn {
  private readonly codes: Uint16Array;
  private readonly lengths: Uint32Array;

  constructor(
    slots: number,
    private readonly width: number,
  ) {
    this.codes = new Uint16Array(slots * width);
    this.lengths = new Uint32Array(slots);
  }

  set(slot: number, text: string): void {
    const { codes, width } = this;
    const kept = Math.min(text.length, width);
    for (let at = 0; at < kept; at++) codes[slot * width + at] = text.charCodeAt(at);
    this.lengths[slot] = text.length;
  }

  get(slot: number): string {
    const { codes, width } = this;
    const length = this.lengths[slot]!;
    const kept = codes.subarray(slot * width, slot * width + Math.min(length, width));
    return String.fromCharCode(...kept) + (length > width ? '…' : '');
  }

  /** Judges by the length and by the part that was kept. */
  matches(slot: number, text: string): boolean {
    if (this.lengths[slot] !== text.length) return false;
    const { codes, width } = this;
    const kept = Math.min(text.length, width);
    for (let at = 0; at < kept; at++) {
      if (codes[slot * width + at] !== text.charCodeAt(at)) return false;
    }
    return true;
  }
}
