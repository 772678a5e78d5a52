import { mean } from '../../lib/statistics';
import type { Comparison, PolicySummary } from '../../evaluation/comparison';
import { LEARNED, REFERENCE, SCHEDULERS, TABLE_IV, TABLE_V, type Percents } from './published';

export interface WithPublished<Figure> {
  readonly simulated: Figure;
  readonly paper: Figure;
}

/** A row of Table IV or V. `simulated` is empty for a function that got no calls. */
export interface ResultRow extends WithPublished<Percents> {
  readonly name: string;
  /** Over all repeats. */
  readonly calls: number;
  readonly hashingMeanFctMs: number | null;
}

export interface ResultTable {
  readonly rows: readonly ResultRow[];
  /** Table IV's is over all calls. Table V's is the plain mean of its rows, as in the paper. */
  readonly overall: WithPublished<Percents>;
  /** The rows in which FaaSRank is faster than every other scheduler. */
  readonly faasrankBestRows: WithPublished<number>;
}

/** One half of Table IV. */
export interface SingleWorkloadTable extends ResultTable {
  readonly workload: string;
  readonly paperCluster: string;
}

export interface WorkloadComparison {
  readonly workload: string;
  readonly comparison: Comparison;
}

export function tableIV({ workload, comparison }: WorkloadComparison): SingleWorkloadTable {
  const { cluster, allCalls, functions } = TABLE_IV[workload]!;
  const rows = Object.entries(functions).map(([name, paper]): ResultRow => {
    const measured = comparison.fairness.functions.find((row) => row.function === name);
    return {
      name,
      calls: measured?.calls ?? 0,
      hashingMeanFctMs: measured?.referenceMeanFctMs ?? null,
      simulated: measured?.percentOfReference ?? {},
      paper,
    };
  });
  const overall = { simulated: percentsOf(comparison.policies), paper: allCalls };
  return { workload, paperCluster: cluster, rows, overall, faasrankBestRows: bestRows(rows) };
}

export function tableV(comparisons: readonly WorkloadComparison[]): ResultTable {
  const rows = comparisons.map(({ workload, comparison: { policies } }): ResultRow => {
    const { calls, meanFctMs } = policies.find(({ policy }) => policy === REFERENCE)!;
    return {
      name: workload,
      calls,
      hashingMeanFctMs: meanFctMs,
      simulated: percentsOf(policies),
      paper: TABLE_V[workload]!,
    };
  });
  return { rows, overall: ofEachSide(rows, columnMeans), faasrankBestRows: bestRows(rows) };
}

function percentsOf(policies: readonly PolicySummary[]): Percents {
  return Object.fromEntries(
    policies.map(({ policy, relativeDifference }) => [policy, 100 * (1 + relativeDifference)]),
  );
}

function columnMeans(rows: readonly Percents[]): Percents {
  return Object.fromEntries(SCHEDULERS.map((name) => [name, mean(rows.map((row) => row[name]!))]));
}

function bestRows(rows: readonly ResultRow[]): WithPublished<number> {
  const isBest = (row: Percents): boolean =>
    LEARNED in row && SCHEDULERS.every((name) => name === LEARNED || row[LEARNED]! < row[name]!);
  return ofEachSide(rows, (side) => side.filter(isBest).length);
}

function ofEachSide<Figure>(
  rows: readonly ResultRow[],
  summarise: (side: readonly Percents[]) => Figure,
): WithPublished<Figure> {
  return {
    simulated: summarise(rows.map(({ simulated }) => simulated)),
    paper: summarise(rows.map(({ paper }) => paper)),
  };
}
