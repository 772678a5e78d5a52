import { FrequentNames } from '../../lib/frequent-names';
import { MAX_NAMES } from '../protocol/experiment-blocks';

const NAMES_WATCHED = 512;

/**
 * Says which namespaces, or which actions, get histograms of their own in each block. The choice
 * rests on earlier calls alone, so it cannot favour the side on which a name happened to do well.
 */
export class Roster {
  private readonly frequent = new FrequentNames(NAMES_WATCHED);
  private readonly byBlock = new Map<number, Set<string>>();

  /** Takes every call of the experiment, whether or not it counts. */
  notice(name: string): void {
    this.frequent.add(name);
  }

  /** A block begins with the busiest names so far, and gives its free places to the next ones. */
  admits(block: number, name: string): boolean {
    const names = this.namesIn(block);
    if (names.size < MAX_NAMES) names.add(name);
    return names.has(name);
  }

  namesOf(block: number): string[] {
    return [...this.namesIn(block)];
  }

  /** Names that an earlier agent stored come first, so that their histograms go on. */
  adopt(block: number, stored: readonly string[]): void {
    const names = new Set([...stored, ...this.namesIn(block)]);
    this.byBlock.set(block, new Set([...names].slice(0, MAX_NAMES)));
  }

  private namesIn(block: number): Set<string> {
    let names = this.byBlock.get(block);
    if (!names) this.byBlock.set(block, (names = new Set(this.frequent.top(MAX_NAMES))));
    return names;
  }
}
