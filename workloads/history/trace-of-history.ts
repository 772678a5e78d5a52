import { stringify } from 'csv-stringify/sync';
import { callsIn, DETAIL_COLUMNS, DETAILS } from '../timeline';
import type { MeasuredHistory } from './measured-history';

const ROWS_PER_PIECE = 10_000;

/**
 * CSV in the form of Azure's 2021 trace, with the details in further columns. A row's end less its
 * duration is the call's arrival.
 */
export function* traceOfHistory(
  { timeline, functions }: MeasuredHistory,
  originMs: number,
): Generator<string> {
  const { arrivedMs, functionIndex, details } = timeline;
  const columns = DETAILS.map((name) => DETAIL_COLUMNS[name]);
  yield stringify([['end_timestamp', 'duration', 'func', ...columns]]);
  for (let first = 0; first < arrivedMs.length; first += ROWS_PER_PIECE) {
    const end = Math.min(arrivedMs.length, first + ROWS_PER_PIECE);
    const rows = callsIn({ first, end }).map((call) => [
      seconds(originMs + arrivedMs[call]! + details.runMs[call]!),
      seconds(details.runMs[call]!),
      functions[functionIndex[call]!]!.name,
      ...DETAILS.map((name) => Number(details[name][call]!.toFixed(4))),
    ]);
    yield stringify(rows);
  }
}

function seconds(ms: number): string {
  return (ms / 1000).toFixed(3);
}
