/** A queue whose `shift` stays fast under a long backlog, which an array's does not. */
export class Fifo<Item> {
  private incoming: Item[] = [];
  private outgoing: Item[] = [];

  get size(): number {
    return this.incoming.length + this.outgoing.length;
  }

  push(item: Item): void {
    (this.size === 0 ? this.outgoing : this.incoming).push(item);
  }

  /** From 0, which is the next to be shifted. */
  at(index: number): Item | undefined {
    const { length } = this.outgoing;
    return index < length ? this.outgoing[length - 1 - index] : this.incoming[index - length];
  }

  shift(): Item | undefined {
    if (this.outgoing.length === 0 && this.incoming.length > 0) {
      this.outgoing = this.incoming.reverse();
      this.incoming = [];
    }
    return this.outgoing.pop();
  }
}
