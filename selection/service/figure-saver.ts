import type { FigureStore } from './figure-store';
import type { ReasonCounts } from '../../adapters/process/reason-counts';
import { messageOf } from '../../lib/input-error';
import type { VariantPool } from '../core/variant-pool';

/** Keeps a pool's figures in Redis. During an outage they are learned in memory alone. */
export class FigureSaver {
  private readonly changed = new Set<string>();
  /**
   * Nothing is written until the saved figures have been read, or empty ones would replace them.
   */
  private isRestored = false;

  constructor(
    private readonly pool: VariantPool,
    private readonly store: FigureStore,
    private readonly fallbacks: ReasonCounts,
  ) {}

  /** Marks a variant whose figures have changed, or which has gone, for the next `save`. */
  noteChanged(name: string): void {
    if (this.isRestored) this.changed.add(name);
  }

  /** Call this after a reconnection, because Redis may have lost its data. */
  noteAllChanged(): void {
    for (const { variant, figures } of this.pool.candidates) {
      if (figures.reports > 0) this.noteChanged(variant.name);
    }
  }

  /**
   * Reads the saved figures. Call it only once the pool has its catalogue, because the figures of a
   * variant that is not in the pool are deleted.
   */
  async restore(): Promise<void> {
    if (this.isRestored) return;
    try {
      for (const [name, saved] of await this.store.read()) {
        const candidate = this.pool.get(name);
        if (!saved) this.fallbacks.add('unreadable-figures');
        else if (saved.updatedMs !== candidate?.variant.updatedMs) this.changed.add(name);
        else if (saved.reports > candidate.figures.reports) candidate.figures = saved;
      }
      this.isRestored = true;
      this.noteAllChanged();
    } catch (error) {
      this.fallbacks.add('unread-figures', messageOf(error));
    }
  }

  async save(): Promise<void> {
    const names = [...this.changed];
    this.changed.clear();
    try {
      await this.store.write(names.map((name) => [name, this.pool.get(name)?.figures]));
    } catch (error) {
      for (const name of names) this.changed.add(name);
      this.fallbacks.add('unsaved-figures', messageOf(error));
    }
  }
}
