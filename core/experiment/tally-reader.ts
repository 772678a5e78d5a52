import {
  HEAD_FIELDS,
  isModelWindow,
  parseTally,
  windowFields,
  type Tally,
} from '../protocol/experiment';
import {
  cellField,
  firstWindowOf,
  NAME_KINDS,
  parseCell,
  parseRoster,
  rosterField,
  SIDES,
  type Block,
  type CellOwner,
  type NameKind,
} from '../protocol/experiment-blocks';
import type { Groups } from './breakdown';

const WINDOWS_PER_READ = 16;
const OWNERS_PER_READ = 4;

/** Gives the values of some fields of the tally's hash, with null for a missing one. */
export type ReadFields = (fields: string[]) => Promise<(string | null)[]>;

/**
 * Reads the tally in small pieces, because a full one has megabytes, and calls wait for both Redis
 * and the agent. Finished windows no longer change, so the pieces fit together.
 */
export class TallyReader {
  constructor(private readonly readFields: ReadFields) {}

  /** The tally without its windows. Undefined if there is none. */
  head(): Promise<Tally | undefined> {
    return this.tallyWith([]);
  }

  async withWindows(head: Tally, count: number): Promise<Tally> {
    const windows: Tally['windows'] = new Map();
    for (let first = 0; first < count; first += WINDOWS_PER_READ) {
      const length = Math.min(WINDOWS_PER_READ, count - first);
      const fields = Array.from({ length }, (_, at) => windowFields(first + at)).flat();
      const piece = await this.tallyWith(fields);
      piece?.windows.forEach((counts, window) => windows.set(window, counts));
    }
    return { ...head, windows };
  }

  /** Of the blocks that lie wholly within the first `windows`. */
  async groups(tally: Tally, windows: number): Promise<Groups> {
    const all: Block[] = [];
    const named = { namespace: new Map<string, Block[]>(), action: new Map<string, Block[]>() };
    let pairs = 0;
    for (let block = 0; firstWindowOf(block) < windows; block++) {
      const [first, end] = [firstWindowOf(block), firstWindowOf(block + 1)];
      if (end > windows) break;
      const [ofAll] = await this.cells(block, ['all']);
      if (!ofAll || !holdsEveryCall(ofAll, tally, first, end)) continue;
      all.push(ofAll);
      pairs += (end - first) / 2;
      for (const kind of NAME_KINDS) await this.addNames(block, kind, named[kind]);
    }
    return { pairs, all, ...named };
  }

  private async addNames(
    block: number,
    kind: NameKind,
    byName: Map<string, Block[]>,
  ): Promise<void> {
    const field = rosterField(block, kind);
    const [text] = await this.readFields([field]);
    const roster = parseRoster(field, text ?? '[]');
    for (let first = 0; first < roster.length; first += OWNERS_PER_READ) {
      const names = roster.slice(first, first + OWNERS_PER_READ);
      const owners = names.map((_, at): CellOwner => `${kind}:${first + at}`);
      const found = await this.cells(block, owners);
      names.forEach((name, at) => {
        if (found[at]) byName.set(name, [...(byName.get(name) ?? []), found[at]]);
      });
    }
  }

  /** Undefined for an owner that had no calls on one side. */
  private async cells(block: number, owners: CellOwner[]): Promise<(Block | undefined)[]> {
    const fields = owners.flatMap((owner) => SIDES.map((side) => cellField(block, owner, side)));
    const texts = await this.readFields(fields);
    const cells = texts.map((text, at) => (text === null ? null : parseCell(fields[at]!, text)));
    return owners.map((_, at) => {
      const [stock, model] = [cells[2 * at], cells[2 * at + 1]];
      return stock && model ? { stock, model } : undefined;
    });
  }

  private async tallyWith(more: readonly string[]): Promise<Tally | undefined> {
    const fields = [...HEAD_FIELDS, ...more];
    const hash: Record<string, string> = {};
    (await this.readFields(fields)).forEach((value, at) => {
      if (value !== null) hash[fields[at]!] = value;
    });
    return parseTally(hash);
  }
}

/** An agent of an earlier release adds to the windows alone, which leaves a block lopsided. */
function holdsEveryCall(block: Block, { windows }: Tally, first: number, end: number): boolean {
  const calls = { stock: 0, model: 0 };
  for (let window = first; window < end; window++) {
    calls[isModelWindow(window) ? 'model' : 'stock'] += windows.get(window)?.calls ?? 0;
  }
  return SIDES.every((side) => block[side].calls === calls[side]);
}
