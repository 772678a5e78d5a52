import type * as PlotModule from '@observablehq/plot' with { 'resolution-mode': 'import' };
import { Markup, markup as svg } from '../../lib/markup';
import type { Drawing } from './figure';
import { widthPxOf } from './text-width';

/** A tick, and the space between it and its label. */
const TICK_PX = 12;
const LABEL_GAP_PX = 6;

export type PlotOptions = PlotModule.PlotOptions & {
  readonly width: number;
  readonly height: number;
  /** The least that it has. */
  readonly marginLeft: number;
};

type Plotted = ReturnType<typeof PlotModule.plot>;

/** Draws with Observable Plot, which measures no text, and sees to it that the ticks' labels fit. */
export class Plotter {
  private constructor(
    readonly Plot: typeof PlotModule,
    private readonly document: PlotModule.PlotOptions['document'],
  ) {}

  /** Plot is an ES module, which Node before 20.19 cannot `require`. */
  static async load(): Promise<Plotter> {
    const { parseHTML } = await import('linkedom');
    return new Plotter(await import('@observablehq/plot'), parseHTML('<html></html>').document);
  }

  draw(options: PlotOptions): Drawing {
    const frame = { marginTop: 28, marginRight: 20, marginBottom: 42, ...options };
    // The padding keeps the first label of the x axis clear of the lowest of the y axis.
    const x = { tickPadding: LABEL_GAP_PX, ...options.x };
    const plotted = this.Plot.plot({ ...frame, x, document: this.document });
    const widestPx = Math.max(...tickLabelsOf(plotted, 'y').map(({ widthPx }) => widthPx));
    const marginLeft = widestPx + TICK_PX;
    if (marginLeft > options.marginLeft) return this.draw({ ...options, marginLeft });
    dropCrowdedLabels(plotted, options.width);
    // Its style sheet is for a chart that stands by itself in a page.
    plotted.querySelector('style')!.remove();
    // Plot's thousandths of a pixel would be much of a report's size.
    for (const path of plotted.querySelectorAll('path[d]')) {
      path.setAttribute('d', path.getAttribute('d')!.replace(/(\.\d)\d+/g, '$1'));
    }
    const content = svg`<g text-anchor="middle">${new Markup(plotted.innerHTML)}</g>`;
    return { heightPx: options.height, content };
  }
}

function tickLabelsOf(
  plotted: Plotted,
  axis: 'x' | 'y',
): { xPx: number; widthPx: number; remove(): void }[] {
  return [...plotted.querySelectorAll(`[aria-label="${axis}-axis tick label"] text`)].map(
    (label) => ({
      xPx: parseFloat(label.getAttribute('transform')!.replace('translate(', '')),
      widthPx: widthPxOf(label.textContent ?? ''),
      remove: () => label.remove(),
    }),
  );
}

/** Those of the x axis that would touch the one before, or cross the chart's edge. */
function dropCrowdedLabels(plotted: Plotted, chartWidthPx: number): void {
  let freeFromPx = 0;
  for (const { xPx, widthPx, remove } of tickLabelsOf(plotted, 'x')) {
    const [leftPx, rightPx] = [xPx - widthPx / 2, xPx + widthPx / 2];
    if (widthPx === 0 || leftPx < freeFromPx || rightPx > chartWidthPx) remove();
    else freeFromPx = rightPx + LABEL_GAP_PX;
  }
}
