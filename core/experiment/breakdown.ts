import { CONFIDENCE } from '../../lib/intervals';
import { sum } from '../../lib/statistics';
import { MAX_NAMES, type Block, type NameKind } from '../protocol/experiment-blocks';
import { callsIn, FIGURE_NAMES, GroupFigures, type Figure, type FigureName } from './figures';

/** The mean of all calls is the experiment's main result, and is judged apart. */
export const OVERALL_FIGURES = ['p95FctMs', 'p99FctMs', 'coldStartShare'] as const;

/** The finished blocks in which each group had calls on both sides. */
export interface Groups extends Readonly<Record<NameKind, ReadonlyMap<string, readonly Block[]>>> {
  readonly pairs: number;
  readonly all: readonly Block[];
}

export interface NamedRow extends Readonly<Record<FigureName, Figure>> {
  readonly name: string;
  readonly calls: number;
  readonly blocks: number;
}

export interface Breakdown {
  /** The pairs of windows that the blocks span. */
  readonly pairs: number;
  readonly blocks: number;
  readonly calls: number;
  readonly all: Readonly<Record<(typeof OVERALL_FIGURES)[number], Figure>>;
  /** The busiest first. */
  readonly namespaces: readonly NamedRow[];
  readonly actions: readonly NamedRow[];
}

/** Lets other work run. It is awaited after each step of a fraction of a millisecond. */
export type GiveWay = () => Promise<void>;

export async function breakDown(groups: Groups, giveWay: GiveWay): Promise<Breakdown> {
  const [namespaces, actions] = [busiest(groups.namespace), busiest(groups.action)];
  const comparisons = FIGURE_NAMES.length * (namespaces.length + actions.length);
  const rowsOf = async (named: readonly NamedBlocks[]): Promise<NamedRow[]> => {
    const rows: NamedRow[] = [];
    for (const { name, calls, blocks } of named) {
      const figures = await figuresOf(blocks, FIGURE_NAMES, comparisons, giveWay);
      rows.push({ name, calls, blocks: blocks.length, ...figures });
    }
    return rows;
  };
  return {
    pairs: groups.pairs,
    blocks: groups.all.length,
    calls: callsIn(groups.all),
    all: await figuresOf(groups.all, OVERALL_FIGURES, OVERALL_FIGURES.length, giveWay),
    namespaces: await rowsOf(namespaces),
    actions: await rowsOf(actions),
  };
}

export function listedShare(rows: readonly NamedRow[], { calls }: Breakdown): number {
  return sum(rows.map((row) => row.calls)) / calls;
}

interface NamedBlocks {
  readonly name: string;
  readonly calls: number;
  readonly blocks: readonly Block[];
}

function busiest(byName: Groups[NameKind]): NamedBlocks[] {
  return [...byName]
    .map(([name, blocks]) => ({ name, calls: callsIn(blocks), blocks }))
    .sort((a, b) => b.calls - a.calls)
    .slice(0, MAX_NAMES);
}

/**
 * Among a hundred 95 % intervals, five would show a difference that is not there. So the
 * `comparisons` that are read together share one 5 % chance of error (Bonferroni).
 */
async function figuresOf<Name extends FigureName>(
  blocks: readonly Block[],
  names: readonly Name[],
  comparisons: number,
  giveWay: GiveWay,
): Promise<Record<Name, Figure>> {
  await giveWay();
  const group = new GroupFigures(blocks, 1 - (1 - CONFIDENCE) / comparisons);
  const work: Record<FigureName, () => Figure> = {
    meanFctMs: () => group.mean(),
    p95FctMs: () => group.percentile(95),
    p99FctMs: () => group.percentile(99),
    coldStartShare: () => group.coldStartShare(),
  };
  const figures = {} as Record<Name, Figure>;
  for (const name of names) {
    await giveWay();
    figures[name] = work[name]();
  }
  return figures;
}
