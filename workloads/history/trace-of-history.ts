import { stringify } from 'csv-stringify/sync';
import type { ImportedFunction } from './functions';

const ROWS_PER_PIECE = 10_000;

/** CSV in the form of Azure's 2021 trace. A row's end less its duration is the call's arrival. */
export function* traceOfHistory(functions: readonly ImportedFunction[]): Generator<string> {
  yield stringify([['end_timestamp', 'duration', 'func']]);
  for (const { history, spec } of functions) {
    const { arrivedMs, runMs } = history;
    for (let first = 0; first < runMs.length; first += ROWS_PER_PIECE) {
      const rows = runMs
        .slice(first, first + ROWS_PER_PIECE)
        .map((ms, row) => [seconds(arrivedMs[first + row]! + ms), seconds(ms), spec.name]);
      yield stringify(rows);
    }
  }
}

function seconds(ms: number): string {
  return (ms / 1000).toFixed(3);
}
