/**
 * At most one appointment for each item, to the nearest tick. Passing a tick costs only as much as is
 * due in it, however many items wait for later ones.
 */
export class Agenda<Item> {
  private readonly byTick = new Map<number, Set<Item>>();
  private readonly tickOf = new Map<Item, number>();
  private nextTick = -Infinity;

  constructor(
    private readonly tickMs: number,
    private readonly maxItems: number,
  ) {}

  /** It takes the place of the item's earlier one. Returns false if the agenda is full. */
  set(item: Item, atMs: number): boolean {
    this.delete(item);
    if (this.tickOf.size >= this.maxItems) return false;
    const tick = Math.max(this.nextTick, Math.floor(atMs / this.tickMs));
    this.tickOf.set(item, tick);
    this.byTick.set(tick, (this.byTick.get(tick) ?? new Set<Item>()).add(item));
    return true;
  }

  delete(item: Item): void {
    const tick = this.tickOf.get(item);
    if (tick === undefined) return;
    this.tickOf.delete(item);
    const items = this.byTick.get(tick)!;
    items.delete(item);
    if (items.size === 0) this.byTick.delete(tick);
  }

  /** Removes the items whose tick has begun, so one may come up to a tick early. */
  takeDue(nowMs: number): Item[] {
    const last = Math.floor(nowMs / this.tickMs);
    const passed = last + 1 - this.nextTick;
    const ticks =
      passed > this.byTick.size
        ? [...this.byTick.keys()].filter((tick) => tick <= last).sort((a, b) => a - b)
        : Array.from({ length: passed }, (_, index) => this.nextTick + index);
    this.nextTick = Math.max(this.nextTick, last + 1);
    const due = ticks.flatMap((tick) => [...(this.byTick.get(tick) ?? [])]);
    for (const item of due) this.delete(item);
    return due;
  }
}
