import { createHash } from 'node:crypto';
import { InputError } from '../../lib/input-error';
import type { ServiceSettings } from './settings';

const MAX_FUNCTIONS_SEEN = 1_000_000;

export type SampleSettings = Pick<ServiceSettings, 'functions' | 'seed'>;

/**
 * Keeps the functions whose keys have the lowest hashes. That is a uniform sample that does not
 * depend on the order of the rows, and that holds the same functions on every day of a trace.
 */
export class Sample<Member> {
  private members = new Map<number, Member>();
  private highestRank = Infinity;
  private readonly lastFileByRank = new Map<number, number>();

  constructor(private readonly settings: SampleSettings) {}

  get seen(): number {
    return this.lastFileByRank.size;
  }

  /** `member` is undefined if it is left out. `lastFile` is where the key was last offered. */
  offer(key: string, file: number, create: () => Member): { member?: Member; lastFile?: number } {
    const hash = createHash('sha256').update(`${this.settings.seed}\n${key}`);
    const rank = hash.digest().readUIntBE(0, 6);
    const lastFile = this.lastFileByRank.get(rank);
    this.lastFileByRank.set(rank, file);
    if (this.seen > MAX_FUNCTIONS_SEEN) {
      throw new InputError(`a trace may have at most ${MAX_FUNCTIONS_SEEN} functions`);
    }
    if (this.members.size >= 1.5 * this.settings.functions) this.trim();
    if (rank > this.highestRank) return { lastFile };
    if (!this.members.has(rank)) this.members.set(rank, create());
    return { member: this.members.get(rank), lastFile };
  }

  values(): Member[] {
    this.trim();
    return [...this.members.values()];
  }

  private trim(): void {
    const kept = [...this.members].sort(([a], [b]) => a - b).slice(0, this.settings.functions);
    if (kept.length === this.settings.functions) this.highestRank = kept.at(-1)![0];
    this.members = new Map(kept);
  }
}
