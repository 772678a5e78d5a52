import type { Interval } from '../../lib/intervals';
import {
  BINS,
  BINS_PER_DOUBLING,
  type Block,
  type Cell,
  type Side,
} from '../protocol/experiment-blocks';
import { contrastShares, type Reach, type Totals } from './margins';

/** A place in a histogram: a bin, and the share of that bin's calls that lie above the place. */
interface Cut {
  readonly bin: number;
  readonly shareAbove: number;
}

/** The completion times of one group of calls, on both sides. */
export class PairedHistograms {
  private readonly pooled: Record<Side, Float64Array>;

  constructor(private readonly blocks: readonly Block[]) {
    this.pooled = { stock: pool(blocks, 'stock'), model: pool(blocks, 'model') };
  }

  /** The time that `tailShare` of a side's calls exceed. */
  percentileMs(side: Side, tailShare: number): number {
    const { bin, shareAbove } = this.cutOfSide(side, tailShare);
    return 2 ** ((bin + 1 - shareAbove) / BINS_PER_DOUBLING);
  }

  /**
   * For the model's percentile / stock's - 1. It holds each ratio that the blocks do not refute.
   * A percentile jumps where the times have a gap, as between warm and cold calls, so a standard
   * error would mislead. The ends are the nearest refuted ratios, which allows for the bins' width.
   */
  ratioInterval(tailShare: number, reach: Reach): Interval {
    const seen = this.cutOfSide('model', tailShare).bin - this.cutOfSide('stock', tailShare).bin;
    const endTowards = (direction: 1 | -1): number => {
      const steps = firstStepWhere((step) =>
        this.refutes(seen + direction * step, tailShare, reach),
      );
      return 2 ** ((seen + direction * steps) / BINS_PER_DOUBLING) - 1;
    };
    return { low: endTowards(-1), high: endTowards(1) };
  }

  /**
   * If the model's percentile is `shiftBins` above stock's, then with its times moved down by that
   * much both sides have the same share of calls above their common percentile (Mood's test).
   */
  private refutes(shiftBins: number, tailShare: number, reach: Reach): boolean {
    const { stock, model } = this.pooled;
    const both = (bin: number): number => callsFrom(stock, bin) + callsFrom(model, bin + shiftBins);
    const { bin, shareAbove } = cutOf(both, tailShare * (stock[0]! + model[0]!));
    const tailsOf = (side: Side, cutBin: number): Totals[Side] => ({
      totals: this.blocks.map((block) => callsAbove(block[side], { bin: cutBin, shareAbove })),
      calls: this.blocks.map((block) => block[side].calls),
    });
    const tails = { stock: tailsOf('stock', bin), model: tailsOf('model', bin + shiftBins) };
    const shares = contrastShares(tails, reach);
    return Math.abs(shares.model - shares.stock) > shares.margin;
  }

  private cutOfSide(side: Side, tailShare: number): Cut {
    const pooled = this.pooled[side];
    return cutOf((bin) => callsFrom(pooled, bin), tailShare * pooled[0]!);
  }
}

function pool(blocks: readonly Block[], side: Side): Float64Array {
  const pooled = new Float64Array(BINS);
  for (const block of blocks) {
    const { callsFromBin } = block[side];
    for (let bin = 0; bin < callsFromBin.length; bin++) pooled[bin]! += callsFromBin[bin]!;
  }
  return pooled;
}

function callsFrom(callsFromBin: Float64Array, bin: number): number {
  return bin < callsFromBin.length ? callsFromBin[Math.max(0, bin)]! : 0;
}

function callsAbove({ callsFromBin }: Cell, { bin, shareAbove }: Cut): number {
  const higher = callsFrom(callsFromBin, bin + 1);
  return higher + shareAbove * (callsFrom(callsFromBin, bin) - higher);
}

/** The place with `tailCalls` above it. A moved histogram can lie outside the usual bins. */
function cutOf(callsFromBin: (bin: number) => number, tailCalls: number): Cut {
  const bin = bisect(-3 * BINS, 3 * BINS, (at) => callsFromBin(at + 1) <= tailCalls);
  const higher = callsFromBin(bin + 1);
  return { bin, shareAbove: (tailCalls - higher) / (callsFromBin(bin) - higher) };
}

/** Infinity if it does not hold even once the two histograms no longer overlap. */
function firstStepWhere(holds: (step: number) => boolean): number {
  for (let step = 1; step < 2 * BINS; step *= 2) {
    if (holds(step)) return bisect(Math.floor(step / 2), step, holds);
  }
  return Infinity;
}

/** The first whole number at which it holds, given that it fails at `low` and holds at `high`. */
function bisect(low: number, high: number, holds: (at: number) => boolean): number {
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (holds(middle)) high = middle;
    else low = middle;
  }
  return high;
}
