import type { ScaleOptions } from '@observablehq/plot' with { 'resolution-mode': 'import' };
import { CONFIDENCE, type Interval } from '../../lib/intervals';
import { dataOfLines } from './chart-data';
import {
  OWN_COLOUR,
  PANEL_PX,
  REFERENCE_COLOUR,
  STROKES,
  TARGET_COLOUR,
  WIDE_PX,
} from './chart-style';
import type { Figure, Stroke } from './figure';
import { MEASURES, type LearningCurve } from './learning-curve';
import type { Plotter } from './plotter';
import type { Point, RunPoint } from './series';

const MIN_MARGIN_PX = 38;
const DODGE_PX = 2.5;
const QUOTIENTS_SHOWN = [0.4, 2] as const;

type Axis = ScaleOptions & { readonly label: string };

export interface Axes {
  readonly x: Axis;
  readonly y: Axis;
}

export interface Line {
  readonly name: string;
  readonly points: readonly Point[];
}

/** Both axes are logarithmic. Earlier lines are drawn over later ones. */
export function tailsChart(plotter: Plotter, lines: readonly (Line & Stroke)[]): Figure {
  const axis = { type: 'log', grid: true, labelArrow: 'none' } as const;
  const points = lines.flatMap((line) => line.points);
  const plot = plotter.draw({
    width: WIDE_PX,
    height: 360,
    marginLeft: MIN_MARGIN_PX,
    marginRight: 28,
    x: {
      ...axis,
      label: 'added delay',
      ...decades(points.map(([ms]) => ms)),
      tickFormat: (ms: number) => (ms < 1000 ? `${ms} ms` : `${ms / 1000} s`),
    },
    y: { ...axis, label: 'calls (%)', ...decades(points.map(([, percent]) => percent)) },
    marks: lines
      .toReversed()
      .map(({ points, colour, dashes }) =>
        plotter.Plot.line(points, { stroke: colour, strokeWidth: 2, strokeDasharray: dashes }),
      ),
  });
  return {
    title: 'The tails of added delay',
    note: 'The calls with more added delay than a time; lower is better.',
    widthPx: WIDE_PX,
    plots: [plot],
    data: dataOfLines('added delay (ms)', columnsOf(lines, 'calls (%)')),
  };
}

/**
 * Draws one policy over the reference. Each policy has its own panel, since a dozen lines in one
 * chart could not be told apart. `shape` turns a line's points into those that are drawn.
 */
export function panelChart(
  plotter: Plotter,
  subject: string,
  [own, reference]: readonly [Line, Line],
  { x, y, shape = (points) => points }: PanelAxes,
): Figure {
  const lines = [
    { ...own, colour: OWN_COLOUR },
    ...(own.name === reference.name ? [] : [{ ...reference, colour: REFERENCE_COLOUR }]),
  ];
  const plot = plotter.draw({
    width: PANEL_PX,
    height: 190,
    marginLeft: MIN_MARGIN_PX,
    x,
    y: { grid: true, ticks: 4, ...y },
    marks: lines
      .toReversed()
      .map(({ points, colour }) => plotter.Plot.line(shape(points), { stroke: colour })),
  });
  return {
    title: `${own.name}: ${subject}`,
    widthPx: PANEL_PX,
    plots: [plot],
    legend: lines.map(({ name, colour }) => ({ label: name, colour })),
    data: dataOfLines(x.label, columnsOf(lines, y.label)),
  };
}

export interface PanelAxes extends Axes {
  readonly shape?: (points: readonly Point[]) => readonly Point[];
}

export interface SweepLine {
  readonly name: string;
  readonly points: readonly { x: number; y: number; interval: Interval | null }[];
}

/** A few named lines, with an interval at each point. */
export function sweepChart(
  plotter: Plotter,
  title: string,
  lines: readonly SweepLine[],
  { x, y }: Axes,
): Figure {
  const { Plot } = plotter;
  const rows = lines.map(({ points }) =>
    points.map(({ x, y, interval }) => ({ x, y, low: interval?.low, high: interval?.high })),
  );
  const plot = plotter.draw({
    width: WIDE_PX,
    height: 270,
    marginLeft: MIN_MARGIN_PX,
    x: { inset: 8, ...x },
    y: { grid: true, ...y },
    marks: rows.flatMap((points, at) => {
      const { colour: stroke, dashes: strokeDasharray } = STROKES[at]!;
      // Each line is moved aside a little, or the longest interval would hide the others.
      const place = { x: 'x', dx: DODGE_PX * (at - (lines.length - 1) / 2) };
      return [
        Plot.line(points, { ...place, y: 'y', stroke, strokeDasharray }),
        Plot.ruleX(points, { ...place, y1: 'low', y2: 'high', stroke, strokeWidth: 1.5 }),
        Plot.dot(points, { ...place, y: 'y', fill: stroke, r: 2.5 }),
      ];
    }),
  });
  return {
    title,
    note: rows.flat().some(({ low }) => low !== undefined)
      ? `Upright lines are ${100 * CONFIDENCE} % intervals.`
      : 'Intervals need two or more episodes.',
    widthPx: WIDE_PX,
    plots: [plot],
    legend: lines.map(({ name }, at) => ({ label: name, ...STROKES[at]! })),
    data: [
      ['name', x.label, y.label, 'low', 'high'],
      ...lines.flatMap(({ name }, at) =>
        rows[at]!.map((of) => [name, of.x, of.y, of.low, of.high]),
      ),
    ],
  };
}

/** The quotient of each run of a workflow, over a row of marks for each kind of move. */
export function runsChart(plotter: Plotter, policy: string, points: readonly RunPoint[]): Figure {
  const { Plot } = plotter;
  const frame = { width: WIDE_PX, marginLeft: 90 };
  const x = { domain: [0, points.length] };
  const quotients = plotter.draw({
    ...frame,
    height: 134,
    marginBottom: 8,
    x: { ...x, axis: null },
    y: { label: 'time / target', grid: true, ticks: 4, domain: QUOTIENTS_SHOWN, clamp: true },
    marks: [
      Plot.ruleY([1], { stroke: TARGET_COLOUR }),
      Plot.line(points, { x: 'run', y: 'quotient', stroke: OWN_COLOUR, strokeWidth: 1 }),
    ],
  });
  const moves = plotter.draw({
    ...frame,
    height: 104,
    marginTop: 4,
    x,
    y: { label: null, tickSize: 0, domain: ['scale-up', 'scale-down', 'migrate'] },
    marks: [Plot.tickX(points, { x: 'run', y: 'move', stroke: OWN_COLOUR })],
  });
  return {
    title: `${policy}: QoS quotient and actions`,
    widthPx: WIDE_PX,
    plots: [quotients, moves],
    legend: [
      { label: `a run, cut off at ${QUOTIENTS_SHOWN.join(' and ')}`, colour: OWN_COLOUR },
      { label: 'its target', colour: TARGET_COLOUR },
    ],
    data: [
      ['run', 'time / target', 'action'],
      ...points.map(({ run, quotient, move }) => [run, quotient, move]),
    ],
  };
}

export function learningChart(
  plotter: Plotter,
  policy: string,
  { kind, points }: LearningCurve,
): Figure {
  const { Plot } = plotter;
  const { label, against, rival } = MEASURES[kind];
  const plot = plotter.draw({
    width: WIDE_PX,
    height: 240,
    marginLeft: MIN_MARGIN_PX,
    x: { label: 'training episode', ticks: 6 },
    y: { label, grid: true, nice: true, zero: rival === undefined },
    marks: [
      Plot.ruleY(rival === undefined ? [] : [1], { stroke: REFERENCE_COLOUR, strokeWidth: 2 }),
      Plot.line(points, { stroke: OWN_COLOUR }),
      Plot.dot(points.slice(-1), { fill: OWN_COLOUR }),
    ],
  });
  return {
    title: `${policy}: learning curve`,
    note: against,
    widthPx: WIDE_PX,
    plots: [plot],
    legend: [
      { label: policy, colour: OWN_COLOUR },
      ...(rival === undefined ? [] : [{ label: rival, colour: REFERENCE_COLOUR }]),
    ],
    data: [['training episode', label], ...points],
  };
}

function columnsOf(lines: readonly Line[], measure: string): [string, readonly Point[]][] {
  return lines.map(({ name, points }) => [`${name}: ${measure}`, points]);
}

/** A logarithmic axis over whole powers of ten, with a tick at each. */
function decades(values: readonly number[]): ScaleOptions {
  const low = Math.floor(Math.log10(values.reduce((a, b) => Math.min(a, b))));
  const high = Math.max(low + 1, Math.ceil(Math.log10(values.reduce((a, b) => Math.max(a, b)))));
  const ticks = Array.from({ length: high - low + 1 }, (_, at) => Number(`1e${low + at}`));
  return { domain: [ticks[0], ticks.at(-1)], ticks, tickFormat: (tick: number) => String(tick) };
}
