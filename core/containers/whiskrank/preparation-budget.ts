import { RecentMap } from '../../../lib/recent-map';

const MAX_NAMESPACES = 4096;
/** Enough for a namespace whose timers all fire in the same second. */
const MAX_SAVED = 256;

/** Each call earns its namespace one preparation, so none can have more started than it calls for. */
export class PreparationBudget {
  private readonly byCaller = new RecentMap<number>(MAX_NAMESPACES);

  earn(caller: string): void {
    this.byCaller.set(caller, Math.min(MAX_SAVED, (this.byCaller.get(caller) ?? 0) + 1));
  }

  /** Charges for the preparation if `prepare` says that it ordered one. */
  spend(caller: string, prepare: () => boolean): void {
    const saved = this.byCaller.get(caller) ?? 0;
    if (saved > 0 && prepare()) this.byCaller.set(caller, saved - 1);
  }
}
