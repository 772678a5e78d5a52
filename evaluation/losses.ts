import { mean, sum } from '../lib/statistics';

/** A policy trails if its mean completion time is above the other's by more than this share. */
export const TOLERANCE = { ofStock: 0.03, ofBestRival: 0.05 };

/** Its times are mean completion times. */
export interface HuntedScenario {
  readonly number: number;
  readonly description: string;
  readonly calls: number;
  readonly pluginMs: number;
  readonly stockMs: number;
  /** Stock is one of the rivals. */
  readonly bestRival: string;
  readonly bestRivalMs: number;
  readonly policies: readonly { policy: string; meanFctMs: number; guardTrips: number }[];
}

/** How a policy did against one rival. Differences are shares: -0.1 is 10 % quicker. */
export interface Standing {
  /** A geometric mean, so that scenarios with short functions count as much as the rest. */
  readonly meanDifference: number;
  readonly worstDifference: number;
  /** The numbers of the scenarios in which it trails, the worst first. */
  readonly trailsIn: readonly number[];
}

export interface Losses {
  readonly policy: string;
  readonly againstStock: Standing;
  /** As if stock paid for the plugin too, which leaves what the policy's choices cost. */
  readonly againstStockWithPlugin: Standing;
  readonly againstBestRival: Standing;
  readonly guardTrips: number;
}

/** One for each policy. Every scenario lists the same ones, in the same order. */
export function lossesOf(scenarios: readonly HuntedScenario[]): Losses[] {
  return scenarios[0]!.policies.map(({ policy }, index) => {
    const against = (rivalMs: (of: HuntedScenario) => number, tolerance: number): Standing => {
      const rows = scenarios
        .map((of) => ({ number: of.number, ratio: of.policies[index]!.meanFctMs / rivalMs(of) }))
        .sort((a, b) => b.ratio - a.ratio);
      return {
        meanDifference: Math.expm1(mean(rows.map(({ ratio }) => Math.log(ratio)))),
        worstDifference: rows[0]!.ratio - 1,
        trailsIn: rows.filter(({ ratio }) => ratio > 1 + tolerance).map(({ number }) => number),
      };
    };
    return {
      policy,
      againstStock: against((of) => of.stockMs, TOLERANCE.ofStock),
      againstStockWithPlugin: against((of) => of.stockMs + of.pluginMs, TOLERANCE.ofStock),
      againstBestRival: against((of) => of.bestRivalMs, TOLERANCE.ofBestRival),
      guardTrips: sum(scenarios.map(({ policies }) => policies[index]!.guardTrips)),
    };
  });
}
