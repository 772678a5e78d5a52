import { sum, variance } from '../../lib/statistics';
import { criticalT } from '../../lib/student-t';
import type { Side } from '../protocol/experiment-blocks';

/** With this many degrees of freedom, Student's t is within 2 % of the normal distribution's. */
const MANY_DEGREES = 200;

/** For each side, a total and its number of calls in each block. */
export type Totals = Readonly<
  Record<Side, { readonly totals: readonly number[]; readonly calls: readonly number[] }>
>;

/** How many standard errors an interval reaches to each side. */
export interface Reach {
  readonly overBlocks: number;
  readonly overCalls: number;
}

export interface Contrast {
  readonly stock: number;
  readonly model: number;
  /** Half the width of the interval. */
  readonly margin: number;
}

/** A few large blocks among small ones show less of the spread, so they count as fewer (Kish). */
export function reachOf(callsByBlock: readonly number[], confidence: number): Reach {
  const effectiveBlocks = sum(callsByBlock) ** 2 / sum(callsByBlock.map((calls) => calls ** 2));
  return {
    overBlocks: criticalT(confidence, Math.max(1, Math.round(effectiveBlocks) - 1)),
    overCalls: criticalT(confidence, MANY_DEGREES),
  };
}

/** Each side's mean, with the margin of the logarithm of their ratio. */
export function contrastMeans(sides: Totals, reach: Reach): Contrast {
  // Times are known to a millisecond, and a mean of 0 would have no logarithm.
  const [stock, model] = [Math.max(1, pooled(sides.stock)), Math.max(1, pooled(sides.model))];
  const error = jackknifeError(sides, (meanMs) => Math.log(Math.max(1, meanMs)));
  return { stock, model, margin: reach.overBlocks * error };
}

/**
 * Each side's share of calls, with the margin of their difference. Blocks with few such calls can
 * agree by chance, so the margin is at least that of independent calls (Agresti and Caffo).
 */
export function contrastShares(sides: Totals, reach: Reach): Contrast {
  const varianceOverCalls = ({ totals, calls }: Totals[Side]): number => {
    const share = (sum(totals) + 1) / (sum(calls) + 2);
    return (share * (1 - share)) / (sum(calls) + 2);
  };
  const margin = Math.max(
    reach.overBlocks * jackknifeError(sides, (share) => share),
    reach.overCalls * Math.sqrt(varianceOverCalls(sides.stock) + varianceOverCalls(sides.model)),
  );
  return { stock: pooled(sides.stock), model: pooled(sides.model), margin };
}

function pooled({ totals, calls }: Totals[Side]): number {
  return sum(totals) / sum(calls);
}

/** The standard error of scale(model) - scale(stock), from leaving out each block in turn. */
function jackknifeError(sides: Totals, scale: (pooled: number) => number): number {
  const withoutEach = ({ totals, calls }: Totals[Side]): number[] => {
    const [allTotal, allCalls] = [sum(totals), sum(calls)];
    return totals.map((total, block) => scale((allTotal - total) / (allCalls - calls[block]!)));
  };
  const stock = withoutEach(sides.stock);
  const differences = withoutEach(sides.model).map((model, block) => model - stock[block]!);
  return Math.sqrt((differences.length - 1) * variance(differences));
}
