import type { Markish } from '@observablehq/plot' with { 'resolution-mode': 'import' };
import { CONFIDENCE, type Interval } from '../../lib/intervals';
import { OWN_COLOUR, REFERENCE_COLOUR, WIDE_PX } from './chart-style';
import type { Caption, Drawing, Figure, LegendKey } from './figure';
import type { Plotter } from './plotter';
import { LINE_PX, widthPxOf, wrapped } from './text-width';

const MAX_NAME_PX = 230;
const NAME_GAP_PX = 10;
const ROW_GAP_PX = 8;
const BAR_PX = 18;
const MARGINS = { marginTop: 6, marginBottom: 42 };

export interface Estimate {
  readonly name: string;
  readonly value: number;
  readonly interval: Interval | null | undefined;
}

export interface EstimatesChart extends Caption {
  /** What the names are of, such as `policy`. */
  readonly nameHead: string;
  /** With its unit. */
  readonly measure: string;
  /** Takes the estimates to that unit. */
  readonly factor?: number;
  readonly estimates: readonly Estimate[];
  /** The name that is drawn in grey. */
  readonly reference: string;
  readonly widthPx?: number;
}

/** A dot for each estimate, on a line for its interval. */
export function estimatesChart(plotter: Plotter, chart: EstimatesChart): Figure {
  const { Plot } = plotter;
  const {
    title,
    note,
    nameHead,
    measure,
    factor = 1,
    estimates,
    reference,
    widthPx = WIDE_PX,
  } = chart;
  const rows = estimates.map(({ name, value, interval }) => ({
    name,
    value: factor * value,
    low: interval ? factor * interval.low : undefined,
    high: interval ? factor * interval.high : undefined,
    colour: name === reference ? REFERENCE_COLOUR : OWN_COLOUR,
  }));
  const intervals = rows.some(({ low }) => low !== undefined)
    ? `Lines are ${100 * CONFIDENCE} % intervals.`
    : 'Intervals need two or more episodes.';
  const names = rows.map(({ name }) => name);
  const plot = drawRows(plotter, names, { measure, widthPx }, (y) => [
    Plot.ruleX([0], { stroke: REFERENCE_COLOUR }),
    Plot.ruleY(rows, { y, x1: 'low', x2: 'high', stroke: 'colour', strokeWidth: 2 }),
    Plot.dot(rows, { y, x: 'value', fill: 'colour', r: 3.5 }),
  ]);
  return {
    title,
    note: note === undefined ? intervals : `${note} ${intervals}`,
    widthPx,
    plots: [plot],
    data: [
      [nameHead, measure, 'low', 'high'],
      ...rows.map(({ name, value, low, high }) => [name, value, low, high]),
    ],
  };
}

/** A bar for each policy. Each of `parts` has a percentage of the calls for each policy. */
export function stackedChart(
  plotter: Plotter,
  title: string,
  policies: readonly string[],
  parts: readonly (LegendKey & { readonly percents: readonly number[] })[],
): Figure {
  const plot = drawRows(
    plotter,
    policies,
    { measure: 'calls (%)', widthPx: WIDE_PX },
    (middlesPx) => {
      const pieces = parts.flatMap(({ colour, percents }) =>
        percents.map((percent, row) => ({ colour, percent, middlePx: middlesPx[row]! })),
      );
      const { Plot } = plotter;
      const bars = { y: 'middlePx', x: 'percent', stroke: 'colour', strokeWidth: BAR_PX };
      return [Plot.ruleY(pieces, Plot.stackX(bars))];
    },
  );
  return {
    title,
    widthPx: WIDE_PX,
    plots: [plot],
    legend: parts.map((part) => ({ ...part, widthPx: BAR_PX / 2 })),
    data: [
      ['policy', ...parts.map(({ label }) => `${label} (% of calls)`)],
      ...policies.map((policy, row) => [policy, ...parts.map(({ percents }) => percents[row])]),
    ],
  };
}

/** A long name wraps, and only its own row grows. `marksAt` gets the middle of each row. */
function drawRows(
  plotter: Plotter,
  names: readonly string[],
  { measure, widthPx }: { measure: string; widthPx: number },
  marksAt: (middlesPx: number[]) => Markish[],
): Drawing {
  const labels = names.map((name) => wrapped(name, MAX_NAME_PX));
  let rowsPx = 0;
  const middlesPx = labels.map((lines) => {
    const rowPx = LINE_PX * lines.length + ROW_GAP_PX;
    rowsPx += rowPx;
    return rowsPx - rowPx / 2;
  });
  return plotter.draw({
    ...MARGINS,
    width: widthPx,
    height: MARGINS.marginTop + rowsPx + MARGINS.marginBottom,
    marginLeft: Math.max(...labels.flat().map(widthPxOf)) + 2 * NAME_GAP_PX,
    x: { label: measure, labelArrow: 'none', grid: true, nice: true, ticks: 5 },
    y: { axis: null, domain: [rowsPx, 0] },
    color: { type: 'identity' },
    marks: [
      plotter.Plot.text(labels, {
        y: middlesPx,
        text: (lines: string[]) => lines.join('\n'),
        frameAnchor: 'left',
        textAnchor: 'end',
        dx: -NAME_GAP_PX,
        lineHeight: 1.2,
      }),
      ...marksAt(middlesPx),
    ],
  });
}
