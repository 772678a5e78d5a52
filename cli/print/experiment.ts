import { OVERALL_FIGURES, type Breakdown, type NamedRow } from '../../core/experiment/breakdown';
import { FIGURE_NAMES, type Figure, type FigureName } from '../../core/experiment/figures';
import type { ArmResult } from '../../core/experiment/judge';
import type { ExperimentReport } from '../../core/experiment/report';
import {
  conclusionOf,
  FIGURE_TITLES,
  figureText,
  FINDINGS,
  NAMES_NOTE,
  namesCaption,
  NO_BREAKDOWN,
  overallCaption,
} from '../../core/experiment/wording';
import { MAX_WINDOWS } from '../../core/protocol/experiment';
import { percent } from '../../evaluation/tables';
import { terminalTable, wrapped } from './terminal-table';

/** A name gets two lines of this width, and a longer one loses its middle. */
const NAME_WIDTH = 24;

export function formatExperiment(result: ExperimentReport): string {
  const { sinceMs, windowMs, pairs, emptyPairs, fallbackShare, breakdown } = result;
  const lines = [
    `Begun at ${new Date(sinceMs).toISOString()}, in windows of ${windowMs / 1000} s, ` +
      `each without its first ${100 * result.leftOutShare} %.`,
    `Finished pairs of windows: ${pairs}` +
      (emptyPairs > 0 ? `, and ${emptyPairs} left out for a window without calls.` : '.'),
  ];
  if (result.full) lines.push(`The tally is full: it holds the first ${MAX_WINDOWS} windows.`);
  if (fallbackShare !== null) {
    const head = ['', 'calls', 'mean completion (ms)', 'cold starts', 'failures'];
    const rows = [armRow('stock', result.stock), armRow('model', result.model)];
    lines.push(
      terminalTable({ head, rows }),
      `${percent(fallbackShare)} of the model's calls fell back to stock, and count for the model.`,
      ...(breakdown ? breakdownLines(breakdown) : [NO_BREAKDOWN]),
    );
  }
  return [...lines, ...conclusionOf(result)].join('\n');
}

function armRow(name: string, arm: ArmResult): string[] {
  const { calls, meanFctMs, timedCalls, coldStarts, failures } = arm;
  const cold = timedCalls > 0 ? `${coldStarts} (${percent(coldStarts / timedCalls)})` : 'not known';
  return [name, `${calls}`, meanFctMs!.toFixed(1), cold, `${failures}`];
}

function breakdownLines(breakdown: Breakdown): string[] {
  const rows = OVERALL_FIGURES.map((name) => {
    const figure = breakdown.all[name];
    const { stock, model, difference, interval } = figureText(name, figure);
    return [FIGURE_TITLES[name], stock, model, difference, interval, FINDINGS[figure.verdict]];
  });
  const head = ['', 'stock', 'model', 'difference', 'interval', 'finding'];
  const lines = ['', wrapped(overallCaption(breakdown)), terminalTable({ head, rows }), ''];
  const kinds = (['namespaces', 'actions'] as const).filter((kind) => breakdown[kind].length > 0);
  for (const kind of kinds) {
    lines.push(`${namesCaption(kind, breakdown[kind], breakdown)}:`, namesTable(breakdown[kind]));
  }
  return kinds.length > 0 ? [...lines, wrapped(NAMES_NOTE), ''] : lines;
}

function namesTable(named: readonly NamedRow[]): string {
  const rows = named.flatMap((row, index) => {
    const columns = [
      [...nameLines(row.name), `  ${row.calls} calls`].filter((line) => line !== ''),
      ...FIGURE_NAMES.map((name) => figureLines(name, row[name])),
    ];
    const lines = [0, 1, 2].map((line) => columns.map((column) => column[line] ?? ''));
    return index > 0 ? [columns.map(() => ''), ...lines] : lines;
  });
  return terminalTable({ head: ['', ...FIGURE_NAMES.map((name) => FIGURE_TITLES[name])], rows });
}

function nameLines(name: string): string[] {
  const rest = name.slice(NAME_WIDTH);
  const end = rest.length > NAME_WIDTH ? `…${rest.slice(1 - NAME_WIDTH)}` : rest;
  return [name.slice(0, NAME_WIDTH), end];
}

function figureLines(name: FigureName, figure: Figure): string[] {
  const { stock, model, difference, interval } = figureText(name, figure);
  const finding = FINDINGS[figure.verdict];
  if (figure.verdict === 'too-few-calls') return [finding];
  const isClear = figure.verdict === 'model-better' || figure.verdict === 'model-worse';
  return [
    `${stock} → ${model}`,
    isClear ? `${finding} ${difference}` : difference,
    interval || finding,
  ];
}
