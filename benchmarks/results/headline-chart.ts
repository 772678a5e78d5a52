import { markup as svg, type Markup } from '../../lib/markup';
import { CONTENDERS, type ServiceCase } from './in-service';
import { formatChange, signed, type Change } from './published-cells';

const TITLE = 'A simulated cluster in service: added delay against stock OpenWhisk';
const SUBTITLE =
  'Further left is faster. Lines are 95 % intervals. Bars end at the edge of the scale.';
/** A longer bar or interval ends at the edge, and its figure says how long it is. */
const MAX_PERCENT = 100;
const TICK_PERCENT = 50;
/** Positions and sizes are in pixels. */
const WIDTH = 800;
const COLUMN = { case: 20, policy: 310, plotLeft: 330, plotRight: 610, figure: 780 };
const PLOT_TOP = 88;
const ROW_HEIGHT = 20;
const BAR_HEIGHT = 12;
const CASE_HEIGHT = ROW_HEIGHT * (CONTENDERS.length + 1);

/**
 * The chart brings its own background. An image sees the reader's colour scheme but not the page's,
 * so it must be readable where the two differ.
 */
const STYLE = svg`<style>
svg { color: #1f2328; font: 13px system-ui, sans-serif }
text { fill: currentColor }
.card { fill: #fff }
.card, .grid { stroke: #d1d9e0 }
.zero, .interval { stroke: currentColor; stroke-width: 1.2; fill: none }
.note { fill: #59636e }
.fpc { color: #8f6bd1 }
.rule { color: #9aa4af }
.whiskrank { color: #4c9be8 }
.whiskrank-hold { color: #e8913a }
.bar { fill: currentColor }
@media (prefers-color-scheme: dark) {
  svg { color: #f0f6fc }
  .card { fill: #0d1117 }
  .card, .grid { stroke: #3d444d }
  .note { fill: #9198a1 }
  .rule { color: #6e7885 }
  .whiskrank { color: #2f7fd1 }
  .whiskrank-hold { color: #c46f1b }
}
</style>`;

type Scale = (percent: number) => number;

/** The README's chart as SVG: a bar with its interval for each case and policy. */
export function headlineChart(cases: readonly ServiceCase[]): string {
  const steps = (2 * MAX_PERCENT) / TICK_PERCENT;
  const ticks = Array.from({ length: steps + 1 }, (_, step) => step * TICK_PERCENT - MAX_PERCENT);
  const x: Scale = (percent) => {
    const share = Math.min(1, Math.max(0, (percent + MAX_PERCENT) / (2 * MAX_PERCENT)));
    return Math.round(COLUMN.plotLeft + share * (COLUMN.plotRight - COLUMN.plotLeft));
  };
  const bottom = PLOT_TOP + cases.length * CASE_HEIGHT;
  const height = bottom + 36;
  return svg`<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img">
<title>${TITLE}</title>
${STYLE}
<rect class="card" x="0.5" y="0.5" width="${WIDTH - 1}" height="${height - 1}" rx="6"/>
<text x="${COLUMN.case}" y="32" font-size="17" font-weight="600">${TITLE}</text>
<text class="note" x="${COLUMN.case}" y="54">${SUBTITLE}</text>
<text x="${x(0)}" y="${PLOT_TOP - 8}" text-anchor="middle">stock</text>
${ticks.map((percent) => tick(percent, x(percent), bottom))}
${cases.map((one, index) => caseRows(one, x, PLOT_TOP + index * CASE_HEIGHT))}
</svg>
`.text;
}

function tick(percent: number, x: number, bottom: number): Markup {
  return svg`<path class="${percent === 0 ? 'zero' : 'grid'}" d="M${x} ${PLOT_TOP}V${bottom}"/>
<text class="note" x="${x}" y="${bottom + 18}" font-size="12" text-anchor="middle">${signed(percent)} %</text>
`;
}

function caseRows({ name, stockDelay, againstStock }: ServiceCase, x: Scale, top: number): Markup {
  const rows = CONTENDERS.map(({ label, style }, index) => {
    const change = againstStock[index]!;
    return svg`<g transform="translate(0 ${top + (index + 1) * ROW_HEIGHT})">
<text x="${COLUMN.policy}" y="4" text-anchor="end">${label}</text>
${bar(change, `bar ${style}`, x)}
<text class="note" x="${COLUMN.figure}" y="4" text-anchor="end">${formatChange(change)}</text>
</g>
`;
  });
  return svg`<path class="grid" d="M${COLUMN.case} ${top}H${COLUMN.figure}"/>
<text x="${COLUMN.case}" y="${top + ROW_HEIGHT + 4}" font-weight="600">${name}</text>
<text class="note" x="${COLUMN.case}" y="${top + 2 * ROW_HEIGHT + 4}">stock adds ${stockDelay}</text>
${rows}`;
}

function bar({ percent, interval }: Change, style: string, x: Scale): Markup {
  const whisker =
    interval &&
    svg`<path class="interval" d="M${x(interval.low)} -4v8m0 -4H${x(interval.high)}m0 -4v8"/>`;
  return svg`<path class="${style}" d="M${x(0)} ${-BAR_HEIGHT / 2}H${x(percent)}v${BAR_HEIGHT}H${x(0)}z"/>${whisker}`;
}
