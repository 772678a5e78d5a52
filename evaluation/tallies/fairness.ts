import type { MeasuredCall } from '../../core/episodes/call-result';
import { ChargedTotal } from './charged-total';

/** Generated workloads can bring new names with every episode. */
const MAX_FUNCTIONS_TRACKED = 20_000;
const MAX_FUNCTIONS_LISTED = 1000;

export interface FunctionFairness {
  readonly function: string;
  readonly calls: number;
  readonly referenceMeanFctMs: number;
  /** By policy. */
  readonly percentOfReference: Readonly<Record<string, number>>;
}

export interface PolicyFairness {
  readonly policy: string;
  /** How many functions have a higher mean than under the reference. */
  readonly slowerFunctions: number;
  readonly worstFunction: string;
  readonly worstPercent: number;
}

/** FaaSRank's Table IV: each function's mean completion time as a percentage of the reference's. */
export interface Fairness {
  /** How many functions were compared; `functions` may list fewer. */
  readonly functionCount: number;
  /** Calls of the functions that came after the cap on names. */
  readonly untrackedCalls: number;
  readonly policies: readonly PolicyFairness[];
  /** Worst first, by the highest percentage under any policy but the reference. */
  readonly functions: readonly FunctionFairness[];
}

/** Pools calls by function name. One tally serves all policies, so the cap treats them alike. */
export class FairnessTally {
  private readonly byFunction = new Map<string, ChargedTotal[]>();
  private untrackedCalls = 0;

  constructor(private readonly policies: readonly string[]) {}

  add(policyIndex: number, { functionName, fctMs, failure }: MeasuredCall): void {
    const total = this.totalsOf(functionName)?.[policyIndex];
    if (total) total.add(fctMs, failure !== undefined);
    else if (policyIndex === 0) this.untrackedCalls++;
  }

  against(reference: string): Fairness {
    const rows = [...this.byFunction].map(([name, totals]) => this.row(name, totals, reference));
    const others = this.policies.filter((policy) => policy !== reference);
    const worstPercent = ({ percentOfReference }: FunctionFairness): number =>
      Math.max(0, ...others.map((policy) => percentOfReference[policy]!));
    rows.sort((a, b) => worstPercent(b) - worstPercent(a) || b.calls - a.calls);
    return {
      functionCount: rows.length,
      untrackedCalls: this.untrackedCalls,
      policies: rows.length === 0 ? [] : this.policies.map((policy) => summarise(policy, rows)),
      functions: rows.slice(0, MAX_FUNCTIONS_LISTED),
    };
  }

  private totalsOf(name: string): ChargedTotal[] | undefined {
    let totals = this.byFunction.get(name);
    if (!totals && this.byFunction.size < MAX_FUNCTIONS_TRACKED) {
      totals = this.policies.map(() => new ChargedTotal());
      this.byFunction.set(name, totals);
    }
    return totals;
  }

  private row(name: string, totals: readonly ChargedTotal[], reference: string): FunctionFairness {
    const meansMs = totals.map((ofPolicy) => ofPolicy.total() / ofPolicy.calls);
    const column = this.policies.indexOf(reference);
    const referenceMeanFctMs = meansMs[column]!;
    return {
      function: name,
      calls: totals[column]!.calls,
      referenceMeanFctMs,
      percentOfReference: Object.fromEntries(
        this.policies.map((policy, at) => [policy, 100 * (meansMs[at]! / referenceMeanFctMs)]),
      ),
    };
  }
}

function summarise(policy: string, rows: readonly FunctionFairness[]): PolicyFairness {
  const percentOf = (row: FunctionFairness): number => row.percentOfReference[policy]!;
  const worst = rows.reduce((a, b) => (percentOf(b) > percentOf(a) ? b : a));
  return {
    policy,
    slowerFunctions: rows.filter((row) => percentOf(row) > 100).length,
    worstFunction: worst.function,
    worstPercent: percentOf(worst),
  };
}
