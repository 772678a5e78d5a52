import type { Interval } from '../../lib/intervals';
import { sum } from '../../lib/statistics';
import type { Block, Side } from '../protocol/experiment-blocks';
import { MIN_PAIRS } from './judge';
import { contrastMeans, contrastShares, reachOf, type Totals } from './margins';
import { PairedHistograms } from './percentile';

/** A percentile needs this many calls above it on each side: 200 calls for p95, 1,000 for p99. */
const MIN_TAIL_CALLS = 10;
/** On each side, for a mean or a share of cold starts. */
const MIN_CALLS = 30;

export const FIGURE_NAMES = ['meanFctMs', 'p95FctMs', 'p99FctMs', 'coldStartShare'] as const;
export type FigureName = (typeof FIGURE_NAMES)[number];

export interface Figure {
  /** Null with too few calls. */
  readonly stock: number | null;
  readonly model: number | null;
  /** The model's / stock's - 1 for a time, and the model's - stock's for a share. */
  readonly difference: number | null;
  /** A percentile's `high` may be Infinity, which is null in JSON. */
  readonly interval: Interval | null;
  readonly verdict:
    'too-few-calls' | 'too-few-pairs' | 'inconclusive' | 'model-better' | 'model-worse';
}

const TOO_FEW_CALLS: Figure = {
  stock: null,
  model: null,
  difference: null,
  interval: null,
  verdict: 'too-few-calls',
};

/** Compares the two sides for one group of calls. Calls delay each other, so blocks are the units. */
export class GroupFigures {
  private readonly histograms: PairedHistograms;

  constructor(
    private readonly blocks: readonly Block[],
    private readonly confidence: number,
  ) {
    this.histograms = new PairedHistograms(blocks);
  }

  mean(): Figure {
    const { blocks, confidence } = this;
    if (fewestOf(blocks, 'calls') < MIN_CALLS) return TOO_FEW_CALLS;
    const reach = reachOf(bothSides(blocks, 'calls'), confidence);
    const { stock, model, margin } = contrastMeans(totalsOf(blocks, 'totalFctMs', 'calls'), reach);
    const ratio = model / stock;
    const interval = { low: ratio / Math.exp(margin) - 1, high: ratio * Math.exp(margin) - 1 };
    return figureOf({ stock, model, difference: ratio - 1 }, interval, blocks);
  }

  percentile(percent: number): Figure {
    const { blocks, confidence, histograms } = this;
    if (fewestOf(blocks, 'calls') * (100 - percent) < 100 * MIN_TAIL_CALLS) return TOO_FEW_CALLS;
    const tailShare = (100 - percent) / 100;
    const stock = histograms.percentileMs('stock', tailShare);
    const model = histograms.percentileMs('model', tailShare);
    const reach = reachOf(bothSides(blocks, 'calls'), confidence);
    const interval = histograms.ratioInterval(tailShare, reach);
    return figureOf({ stock, model, difference: model / stock - 1 }, interval, blocks);
  }

  coldStartShare(): Figure {
    const timed = this.blocks.filter(({ stock, model }) => stock.timedCalls * model.timedCalls > 0);
    if (fewestOf(timed, 'timedCalls') < MIN_CALLS) return TOO_FEW_CALLS;
    const reach = reachOf(bothSides(timed, 'timedCalls'), this.confidence);
    const totals = totalsOf(timed, 'coldStarts', 'timedCalls');
    const { stock, model, margin } = contrastShares(totals, reach);
    const difference = model - stock;
    const [low, high] = [Math.max(-1, difference - margin), Math.min(1, difference + margin)];
    return figureOf({ stock, model, difference }, { low, high }, timed);
  }
}

type Count = 'calls' | 'totalFctMs' | 'timedCalls' | 'coldStarts';

export function callsIn(blocks: readonly Block[]): number {
  return sum(bothSides(blocks, 'calls'));
}

function bothSides(blocks: readonly Block[], count: Count): number[] {
  return blocks.map(({ stock, model }) => stock[count] + model[count]);
}

function fewestOf(blocks: readonly Block[], count: Count): number {
  const on = (side: Side): number => sum(blocks.map((block) => block[side][count]));
  return Math.min(on('stock'), on('model'));
}

function totalsOf(blocks: readonly Block[], total: Count, calls: Count): Totals {
  const on = (side: Side): Totals[Side] => ({
    totals: blocks.map((block) => block[side][total]),
    calls: blocks.map((block) => block[side][calls]),
  });
  return { stock: on('stock'), model: on('model') };
}

function figureOf(
  seen: Pick<Figure, 'stock' | 'model' | 'difference'>,
  interval: Interval,
  blocks: readonly Block[],
): Figure {
  if (blocks.length < MIN_PAIRS) return { ...seen, interval: null, verdict: 'too-few-pairs' };
  if (interval.high < 0) return { ...seen, interval, verdict: 'model-better' };
  return { ...seen, interval, verdict: interval.low > 0 ? 'model-worse' : 'inconclusive' };
}
