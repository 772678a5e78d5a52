import type { Span, Waits } from './invariants';

export interface Row {
  name: string;
  calls: number;
  recovery: Span;
  takeover?: Span;
  waits: Waits;
}

const HEADINGS = ['Fault', 'Calls', 'Longest wait', 'Longest hold', 'Model back', 'Take-over'];

/** In Markdown, for docs/results.md. */
export function tableOf(rows: Row[]): string {
  const cells = rows.map(({ name, calls, waits, recovery, takeover }) => {
    const spans = [longest(waits.unheld), longest(waits.held), recovery, takeover];
    return [name, `${calls}`, ...spans.map(cellOf)];
  });
  const widths = HEADINGS.map((heading, column) =>
    Math.max(heading.length, ...cells.map((row) => row[column]!.length)),
  );
  const lines = [HEADINGS, widths.map((width) => '-'.repeat(width)), ...cells].map(
    (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column]!)).join(' | ')} |`,
  );
  return `Times are in ms, with the machine's own stalls in brackets.\n\n${lines.join('\n')}`;
}

function longest(spans: Span[]): Span | undefined {
  return spans.toSorted((a, b) => b.ms - a.ms)[0];
}

function cellOf(span: Span | undefined): string {
  if (!span) return '';
  return span.stalledMs > 0 ? `${span.ms} (${span.stalledMs})` : `${span.ms}`;
}
