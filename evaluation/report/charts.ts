import type * as PlotModule from '@observablehq/plot' with { 'resolution-mode': 'import' };
import { Markup, markup } from '../../lib/markup';
import type { PolicySummary } from '../comparison';
import type { LearningCurve } from './learning-curve';
import type { Point, RunPoint } from './series';

const OWN_COLOUR = '#1f5fbf';
const REFERENCE_COLOUR = '#9aa0a6';
const TARGET_COLOUR = '#c5221f';
export const NAMED_COLOURS = [OWN_COLOUR, TARGET_COLOUR, '#188038', '#b06000', '#80868b'];
const PANEL = { width: 264, height: 180, marginTop: 24, marginBottom: 36, marginLeft: 38 };
const OVERLAY = { width: 640, marginBottom: 42, style: { fontSize: '13px' } };
const DASHES = { solid: undefined, dashed: '7 4', dotted: '1 4' };

export interface Axes {
  readonly x: PlotModule.ScaleOptions;
  readonly y: PlotModule.ScaleOptions;
  readonly curve?: 'step';
}

/** `style` is that of a CSS border, which draws the line's key in a legend. */
export interface Stroke {
  readonly colour: string;
  readonly style: keyof typeof DASHES;
}

/** Draws static SVG with Observable Plot. */
export class Charts {
  private constructor(
    private readonly Plot: typeof PlotModule,
    private readonly document: PlotModule.PlotOptions['document'],
  ) {}

  /** Plot is an ES module, which Node before 20.19 cannot `require`. */
  static async load(): Promise<Charts> {
    const { parseHTML } = await import('linkedom');
    return new Charts(await import('@observablehq/plot'), parseHTML('<html></html>').document);
  }

  differences(policies: readonly PolicySummary[], reference: string): Markup {
    const { Plot } = this;
    const rows = policies
      .toSorted((a, b) => a.meanFctMs - b.meanFctMs)
      .map(({ policy, relativeDifference, relativeDifferenceInterval }) => ({
        policy,
        percent: 100 * relativeDifference,
        low: 100 * (relativeDifferenceInterval?.low ?? relativeDifference),
        high: 100 * (relativeDifferenceInterval?.high ?? relativeDifference),
        colour: policy === reference ? REFERENCE_COLOUR : OWN_COLOUR,
      }));
    return this.draw({
      width: 1100,
      height: 60 + 24 * rows.length,
      marginLeft: 190,
      marginBottom: 42,
      style: { fontSize: '13px' },
      x: {
        label: `mean against ${reference} (%); left is faster`,
        labelArrow: 'none',
        grid: true,
        nice: true,
      },
      y: { axis: null, domain: rows.map(({ policy }) => policy) },
      color: { type: 'identity' },
      marks: [
        Plot.axisY({ label: null, tickSize: 0, lineWidth: 13, textOverflow: 'ellipsis-start' }),
        Plot.ruleX([0], { stroke: REFERENCE_COLOUR }),
        Plot.ruleY(rows, { y: 'policy', x1: 'low', x2: 'high', stroke: 'colour', strokeWidth: 2 }),
        Plot.dot(rows, { y: 'policy', x: 'percent', fill: 'colour', r: 4 }),
      ],
    });
  }

  /** Both axes are logarithmic. Later lines are drawn over earlier ones. */
  tails(lines: readonly (Stroke & { readonly points: readonly Point[] })[]): Markup {
    const axis = { type: 'log', grid: true, labelArrow: 'none' } as const;
    const points = lines.flatMap((line) => line.points);
    return this.draw({
      ...OVERLAY,
      height: 380,
      marginTop: 30,
      marginLeft: 56,
      marginRight: 28,
      x: {
        ...axis,
        label: 'added delay',
        ...decades(points.map(([ms]) => ms)),
        tickFormat: (ms: number) => (ms < 1000 ? `${ms} ms` : `${ms / 1000} s`),
      },
      y: { ...axis, label: 'calls (%)', ...decades(points.map(([, percent]) => percent)) },
      marks: lines.map(({ points, colour, style }) =>
        this.Plot.line(points, { stroke: colour, strokeWidth: 2, strokeDasharray: DASHES[style] }),
      ),
    });
  }

  /** A bar for each policy, whose parts come in the order of `parts`. */
  stackedBars(
    policies: readonly string[],
    parts: readonly { policy: string; percent: number; colour: string }[],
  ): Markup {
    const { Plot } = this;
    return this.draw({
      ...OVERLAY,
      height: 60 + 24 * policies.length,
      marginLeft: 160,
      x: { label: 'calls (%)', labelArrow: 'none', grid: true, nice: true },
      y: { axis: null, domain: policies },
      color: { type: 'identity' },
      marks: [
        Plot.axisY({ label: null, tickSize: 0, lineWidth: 11, textOverflow: 'ellipsis-start' }),
        Plot.barX(parts, { y: 'policy', x: 'percent', fill: 'colour' }),
      ],
    });
  }

  /**
   * Draws one policy over the reference. Each policy has its own panel, since a dozen lines in one
   * chart could not be told apart.
   */
  panel(own: readonly Point[], reference: readonly Point[], { x, y, curve }: Axes): Markup {
    return this.draw({
      ...PANEL,
      x,
      y: { grid: true, ticks: 4, ...y },
      marks: [
        this.Plot.line(reference, { stroke: REFERENCE_COLOUR, curve }),
        this.Plot.line(own, { stroke: OWN_COLOUR, curve }),
      ],
    });
  }

  /** A few named lines, in the order of `NAMED_COLOURS`. */
  lines(lines: readonly (readonly Point[])[], { x, y }: Axes): Markup {
    const { Plot } = this;
    return this.draw({
      ...PANEL,
      width: 540,
      height: 260,
      marginLeft: 46,
      x,
      y: { grid: true, ...y },
      marks: lines.map((line, at) => Plot.line(line, { stroke: NAMED_COLOURS[at], marker: 'dot' })),
    });
  }

  /** The quotient of each run, over a row of marks for each kind of move. */
  runs(points: readonly RunPoint[], maxQuotient: number): Markup {
    const { Plot } = this;
    const frame = {
      width: 540,
      marginLeft: 70,
      marginRight: 20,
      x: { domain: [0, points.length] },
    };
    const quotients = this.draw({
      ...frame,
      height: 130,
      marginTop: 24,
      marginBottom: 6,
      x: { ...frame.x, axis: null },
      y: { label: 'time / target', grid: true, ticks: 4, domain: [0.4, maxQuotient], clamp: true },
      marks: [
        Plot.ruleY([1], { stroke: TARGET_COLOUR }),
        Plot.line(points, { x: 'run', y: 'quotient', stroke: OWN_COLOUR, strokeWidth: 1 }),
      ],
    });
    const moves = this.draw({
      ...frame,
      height: 84,
      marginTop: 4,
      y: { label: null, tickSize: 0, domain: ['scale-up', 'scale-down', 'migrate'] },
      marks: [Plot.tickX(points, { x: 'run', y: 'move', stroke: OWN_COLOUR })],
    });
    return markup`<div>${quotients}</div><div>${moves}</div>`;
  }

  learningCurve({ kind, points }: LearningCurve): Markup {
    const { Plot } = this;
    const isValidation = kind === 'validation';
    const label = isValidation ? "validation mean / a heuristic's" : 'mean in training (s)';
    return this.draw({
      ...PANEL,
      width: 540,
      height: 240,
      x: { label: 'training episode', ticks: 6 },
      y: { label, grid: true, nice: true, zero: !isValidation },
      marks: [
        Plot.ruleY(isValidation ? [1] : [], { stroke: REFERENCE_COLOUR }),
        Plot.line(points, { stroke: OWN_COLOUR }),
        Plot.dot(points.slice(-1), { fill: OWN_COLOUR }),
      ],
    });
  }

  private draw(options: PlotModule.PlotOptions): Markup {
    return new Markup(this.Plot.plot({ ...options, document: this.document }).outerHTML);
  }
}

/** A logarithmic axis over whole powers of ten, with a tick at each. */
function decades(values: readonly number[]): PlotModule.ScaleOptions {
  const low = Math.floor(Math.log10(values.reduce((a, b) => Math.min(a, b))));
  const high = Math.max(low + 1, Math.ceil(Math.log10(values.reduce((a, b) => Math.max(a, b)))));
  const ticks = Array.from({ length: high - low + 1 }, (_, at) => Number(`1e${low + at}`));
  return { domain: [ticks[0], ticks.at(-1)], ticks, tickFormat: (tick: number) => String(tick) };
}
