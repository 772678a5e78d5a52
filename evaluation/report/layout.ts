import { markup as html, Markup } from '../../lib/markup';
import { sum } from '../../lib/statistics';
import { splitColumns, type TextTable } from '../tables';
import { figureOf, type Figure } from './figure';
import { SAVING_SCRIPT, SAVING_SCRIPT_HASH } from './saving';

/** So few columns fit any window. */
const MAX_NARROW_COLUMNS = 3;
/** With more columns, the heads stand upright. */
const MAX_PLAIN_COLUMNS = 10;
/** With more columns, or more characters in a row's figures, the table goes on below. */
const MAX_COLUMNS = 21;
const MAX_CHARACTERS = 125;

/** In a window too narrow for a table, each row becomes a group of labelled cells. */
function cardsBelow(widthPx: number, table: string): string {
  return `@media (max-width: ${widthPx}px) {
  ${table}, ${table} tbody { display: block }
  ${table} thead, ${table} td:empty { display: none }
  ${table} tr { display: grid; grid-template-columns: repeat(auto-fill, minmax(6.8rem, 1fr));
    align-items: end; border-bottom: 1px solid #c4c7cc; padding: 0.3rem 0 }
  ${table} tbody th { grid-column: 1 / -1; font-weight: 600; border: 0 }
  ${table} td { text-align: left; border: 0; white-space: normal }
  ${table} td::before { content: attr(data-head); display: block; color: #5f6368; font-size: 11px }
}`;
}

const STYLE = new Markup(`
body { font: 15px/1.45 system-ui, sans-serif; color: #1c1e21; background: #fff;
  max-width: 1110px; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h2 { margin: 2.2rem 0 0.3rem; font-size: 1.2rem }
h3 { margin: 1.6rem 0 0.3rem; font-size: 1.05rem }
p { margin: 0.3rem 0 0.8rem }
.answer { font-size: 1.15rem; font-weight: 600 }
.notice { background: #fff6dd; padding: 0.6rem 0.9rem }
.scroll { overflow-x: auto; margin-bottom: 1rem }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums;
  min-width: 100% }
th, td { padding: 0.25rem 0.45rem; text-align: right; border-bottom: 1px solid #e3e5e8 }
td { white-space: nowrap }
thead th { vertical-align: bottom; border-color: #1c1e21 }
tr > :first-child { text-align: left }
tbody th { font-weight: normal; min-width: 9rem; overflow-wrap: anywhere }
.slower { background: #fde3df }
.panels { display: flex; flex-wrap: wrap; align-items: start; gap: 0.8rem }
figure { margin: 0; max-width: 100% }
figure svg { display: block; max-width: 100%; height: auto }
.save { text-align: right }
.save button { font: inherit; font-size: 11px; color: #5f6368; background: none; border: 0;
  padding: 0.2rem 0.3rem; text-decoration: underline; cursor: pointer }
@media print, (scripting: none) { .save { display: none } }
.narrow td { white-space: normal; overflow-wrap: anywhere }
.upright th, .upright td { padding: 0.25rem }
.upright thead th + th span { writing-mode: vertical-rl; rotate: 180deg; max-height: 11rem;
  text-align: left; overflow-wrap: anywhere }
${cardsBelow(760, '.plain')}
${cardsBelow(1140, '.upright')}
`);

/** One page that needs no network, and a script only to save its charts. */
export function pageOf(title: string, body: Markup): string {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta
          http-equiv="Content-Security-Policy"
          content="default-src 'none'; style-src 'unsafe-inline'; script-src '${SAVING_SCRIPT_HASH}'"
        />
        <title>WhiskRank: ${title}</title>
        <style>
          ${STYLE}
        </style>
        ${SAVING_SCRIPT}
      </head>
      <body>
        ${body}
      </body>
    </html>`.text;
}

/** As many side by side as fit. `source` is what each says of its figures once it is saved. */
export function figures(charts: readonly Figure[], source: string): Markup {
  if (charts.length === 0) return html``;
  return html`<div class="panels">${charts.map((chart) => figureOf(chart, source))}</div>`;
}

type IsSlower = (cell: string, row: number, column: number) => boolean;

/** No column is hidden, however many there are and however narrow the window is. */
export function table(cells: TextTable, isSlower?: IsSlower): Markup {
  const parts = splitColumns(cells, fits);
  return html`${parts.map((part) => wholeTable(part, isSlower))}`;
}

function fits({ head, rows }: TextTable): boolean {
  const widths = head.map((_, column) => Math.max(...rows.map((row) => row[column]!.length)));
  return (
    head.length <= MAX_COLUMNS && sum(widths.slice(1).map((width) => width + 1)) <= MAX_CHARACTERS
  );
}

function wholeTable({ head, rows }: TextTable, isSlower?: IsSlower): Markup {
  const body = rows.map((cells, row) => {
    const rendered = cells.map((cell, column) => {
      if (column === 0) return html`<th scope="row">${cell}</th>`;
      const shade = isSlower?.(cell, row, column) ? 'slower' : '';
      return html`<td class="${shade}" data-head="${head[column]}">${cell}</td>`;
    });
    return html`<tr>
      ${rendered}
    </tr>`;
  });
  const wide = head.length > MAX_PLAIN_COLUMNS ? 'upright' : 'plain';
  return html`<div class="scroll">
    <table class="${head.length > MAX_NARROW_COLUMNS ? wide : 'narrow'}">
      <thead>
        <tr>
          ${head.map((cell) => html`<th scope="col"><span>${breakable(cell)}</span></th>`)}
        </tr>
      </thead>
      <tbody>
        ${body}
      </tbody>
    </table>
  </div>`;
}

/** Lets a path wrap after each slash, so that it does not widen its column. */
function breakable(name: string): Markup[] {
  return name.split(/(?<=\/)/).map((part) => html`${part}<wbr />`);
}
