/** How many times the free places one namespace may take. Alone, it gets two thirds of the cap. */
const PLACES_PER_FREE_PLACE = 2;

/**
 * Shares a cap on held calls between the calling namespaces. A namespace's limit falls as the cap
 * fills, so those that hold many calls are refused while there is still room for those with few.
 * The plugin's `HoldQuota` has the same rule.
 */
export class HoldQuota {
  /** It has an entry only while that namespace has a held call. */
  private readonly byCaller = new Map<string, number>();
  private taken = 0;

  constructor(private readonly cap: number) {}

  hasRoomFor(caller: string): boolean {
    return (this.byCaller.get(caller) ?? 0) < PLACES_PER_FREE_PLACE * (this.cap - this.taken);
  }

  take(caller: string): void {
    this.taken++;
    this.byCaller.set(caller, (this.byCaller.get(caller) ?? 0) + 1);
  }

  giveBack(caller: string): void {
    this.taken--;
    const left = this.byCaller.get(caller)! - 1;
    if (left > 0) this.byCaller.set(caller, left);
    else this.byCaller.delete(caller);
  }
}
