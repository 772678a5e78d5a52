import type { HostMetrics, HostSample } from '../protocol/host-sample';
import type { InvokerState } from '../view/invoker-state';

/** Figures derived from a sample. A metric that the collector could not read comes as NaN. */
export type DeriveFigures = (sample: HostSample, metrics: HostMetrics) => number[];

/**
 * Makes a reader of each candidate's figures. Where a sample is stale or lacks a metric, it gives
 * the mean of the invokers that have the figure, so that a failing collector neither attracts nor
 * repels calls; if none has it, `whenAllMissing`.
 */
export function hostFigureReader(
  derive: DeriveFigures,
  whenAllMissing: readonly number[],
): (candidates: readonly InvokerState[], nowMs: number) => number[][] {
  const unknown = whenAllMissing.map(() => NaN);

  function figuresOf(sample: HostSample): readonly number[] {
    const metrics = { ...sample.metrics };
    for (const name of sample.missing) metrics[name] = NaN;
    return derive(sample, metrics);
  }

  return (candidates, nowMs) => {
    const rows = candidates.map((invoker) =>
      (invoker.fromSample(figuresOf, nowMs) ?? unknown).slice(),
    );
    whenAllMissing.forEach((fallback, column) => fillColumn(rows, column, fallback));
    return rows;
  };
}

function fillColumn(rows: number[][], column: number, fallback: number): void {
  let total = 0;
  let known = 0;
  for (const row of rows) {
    if (Number.isNaN(row[column])) continue;
    total += row[column]!;
    known++;
  }
  if (known === rows.length) return;
  const filler = known === 0 ? fallback : total / known;
  for (const row of rows) if (Number.isNaN(row[column])) row[column] = filler;
}
