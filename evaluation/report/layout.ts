import { markup as html, Markup } from '../../lib/markup';
import type { TextTable } from '../tables';

const STYLE = new Markup(`
body { font: 15px/1.45 system-ui, sans-serif; color: #1c1e21; background: #fff;
  max-width: 1110px; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h2 { margin: 2.2rem 0 0.3rem; font-size: 1.2rem }
p { margin: 0.3rem 0 0.8rem }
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
.panels { display: flex; flex-wrap: wrap; gap: 0.8rem }
figure { margin: 0; max-width: 100% }
figcaption { font-size: 13px; font-weight: 600; width: 0; min-width: 100% }
`);

/** One page that needs no network and no script. */
export function pageOf(title: string, body: Markup): string {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta
          http-equiv="Content-Security-Policy"
          content="default-src 'none'; style-src 'unsafe-inline'"
        />
        <title>WhiskRank: ${title}</title>
        <style>
          ${STYLE}
        </style>
      </head>
      <body>
        ${body}
      </body>
    </html>`.text;
}

export function figure(caption: string, chart: Markup): Markup {
  return html`<figure>
    <figcaption>${caption}</figcaption>
    ${chart}
  </figure>`;
}

export function table(
  { head, rows }: TextTable,
  isSlower?: (cell: string, row: number, column: number) => boolean,
): Markup {
  const body = rows.map((cells, row) => {
    const rendered = cells.map((cell, column) => {
      if (column === 0) return html`<th scope="row">${cell}</th>`;
      return html`<td class="${isSlower?.(cell, row, column) ? 'slower' : ''}">${cell}</td>`;
    });
    return html`<tr>
      ${rendered}
    </tr>`;
  });
  return html`<div class="scroll">
    <table>
      <thead>
        <tr>
          ${head.map((cell) => html`<th scope="col">${breakable(cell)}</th>`)}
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
