import { STOCK, FPC, FPC_TUNED } from '../core/registry/openwhisk-schedulers';
import { DEFAULT_MODEL, DEFAULT_POLICY } from '../core/registry/policies';
import {
  differenceInterval,
  pooledMean,
  relativeDifferenceInterval,
  type Interval,
} from '../lib/intervals';
import type { PolicyTotals } from './tallies/policy-tally';

const STOCK_NAMES = [STOCK, 'hashing'];

export interface DelayDifference {
  /** The mean added delay over the other's, less 1. Null unless both are known and above zero. */
  readonly relativeDelayDifference: number | null;
  readonly relativeDelayDifferenceInterval: Interval | null;
}

/** One policy against one of OpenWhisk's own schedulers, paired by episode. */
export interface Contrast extends DelayDifference {
  readonly policy: string;
  readonly against: string;
  /** Its rate less the other's: -0.01 is one point fewer. */
  readonly coldStartDifference: number;
  readonly coldStartDifferenceInterval: Interval | null;
}

/** How WhiskRank does against what OpenWhisk has without it. */
export interface Verdict {
  readonly stock: string | null;
  /** Of the FPCs that ran, the one with the least added delay. */
  readonly fpc: string | null;
  /** The shipped model if it ran, and then the policy with the least added delay, if another. */
  readonly judged: readonly string[];
  /** Of every other policy against `stock`, and against `fpc`. */
  readonly contrasts: readonly Contrast[];
}

export function stockAmong(names: readonly string[]): string | undefined {
  return STOCK_NAMES.find((name) => names.includes(name));
}

export function isFpc(name: string): boolean {
  return [FPC, FPC_TUNED].includes(name.split(':')[0]!);
}

/** Null unless the delays are known, and both OpenWhisk and WhiskRank have a policy in the run. */
export function verdictOf(totals: ReadonlyMap<string, PolicyTotals>): Verdict | null {
  const names = [...totals.keys()];
  const delayMsOf = (name: string): number => pooledMean(totals.get(name)!.delayMs ?? []);
  if (!names.every((name) => delayMsOf(name) > 0)) return null;
  const ranked = names.toSorted((a, b) => delayMsOf(a) - delayMsOf(b));
  const [stock = null, fpc = null] = [stockAmong(names), ranked.find(isFpc)];
  const best = ranked.find((name) => !isFpc(name) && !STOCK_NAMES.includes(name));
  const rivals = [stock, fpc].filter((name) => name !== null);
  if (best === undefined || rivals.length === 0) return null;
  const contrasts = rivals.flatMap((against) =>
    names
      .filter((policy) => policy !== against)
      .map((policy): Contrast => {
        const [own, other] = [totals.get(policy)!, totals.get(against)!];
        return {
          policy,
          against,
          ...delayDifference(own, other),
          coldStartDifference: pooledMean(own.coldStarts) - pooledMean(other.coldStarts),
          coldStartDifferenceInterval: differenceInterval(own.coldStarts, other.coldStarts),
        };
      }),
  );
  const shipped = [DEFAULT_POLICY, DEFAULT_MODEL].find((name) => totals.has(name));
  const judged = [...new Set([shipped ?? best, best])];
  return { stock, fpc, judged, contrasts };
}

export function delayDifference(own: PolicyTotals, other: PolicyTotals): DelayDifference {
  const [ours, theirs] = [own.delayMs ?? [], other.delayMs ?? []];
  const isKnown = pooledMean(ours) > 0 && pooledMean(theirs) > 0;
  return {
    relativeDelayDifference: isKnown ? pooledMean(ours) / pooledMean(theirs) - 1 : null,
    relativeDelayDifferenceInterval: isKnown ? relativeDifferenceInterval(ours, theirs) : null,
  };
}
