import { markup as svg, type Markup } from '../../lib/markup';
import { printable } from '../../lib/printable';
import { csvOf, type ChartData } from './chart-data';
import { SAVING_BUTTONS } from './saving';
import { FONT_PX, LINE_PX, widthPxOf, wrapped } from './text-width';

const PADDING_PX = 4;
const KEY_PX = 26;
const KEY_GAP_PX = 6;
const LEGEND_GAP_PX = 14;
const BOLD_WIDTH_RATIO = 1.15;
const FAINT_COLOUR = '#5f6368';

export interface Stroke {
  readonly colour: string;
  /** As SVG's `stroke-dasharray`. */
  readonly dashes?: string;
  readonly widthPx?: number;
}

export interface LegendKey extends Stroke {
  readonly label: string;
}

/** SVG elements that begin at the origin. */
export interface Drawing {
  readonly heightPx: number;
  readonly content: Markup;
}

export interface Caption {
  readonly title: string;
  readonly note?: string;
}

export interface Figure extends Caption {
  readonly widthPx: number;
  /** Each is drawn below the one before. */
  readonly plots: readonly Drawing[];
  readonly legend?: readonly LegendKey[];
  readonly data: ChartData;
}

/**
 * One SVG that takes nothing from the page, so that it looks the same once it is saved. `source`
 * lies below its lower edge until then, since the page says it once for all charts.
 */
export function figureOf(figure: Figure, source: string): Markup {
  const { title, note, widthPx, plots, legend = [], data } = figure;
  const textPx = widthPx - 2 * PADDING_PX;
  const faint = (text: string): Drawing =>
    paragraph(wrapped(text, textPx), svg`fill="${FAINT_COLOUR}"`);
  const shown = stacked([
    paragraph(wrapped(title, textPx / BOLD_WIDTH_RATIO), svg`font-weight="bold"`),
    ...(note === undefined ? [] : [faint(note)]),
    ...plots,
    legendOf(legend, textPx),
  ]);
  const saved = stacked([shown, faint(source)]);
  return svg`<figure><svg width="${widthPx}" height="${shown.heightPx}"
viewBox="0 0 ${widthPx} ${shown.heightPx}" data-saved-height="${saved.heightPx}"
role="img" aria-label="${printable(title)}" color="#1c1e21" fill="currentColor"
font-family="Helvetica, Arial, sans-serif" font-size="${FONT_PX}">
<metadata>${csvOf(data)}</metadata>
<rect width="100%" height="100%" fill="#fff"/>${saved.content}</svg>${SAVING_BUTTONS}</figure>`;
}

function stacked(parts: readonly Drawing[]): Drawing {
  let heightPx = 0;
  const placed = parts.map((part) => {
    const content = moved(part.content, 0, heightPx);
    heightPx += part.heightPx;
    return content;
  });
  return { heightPx, content: svg`${placed}` };
}

function moved(content: Markup, xPx: number, yPx: number): Markup {
  if (xPx === 0 && yPx === 0) return content;
  return svg`<g transform="translate(${xPx},${yPx})">${content}</g>`;
}

function paragraph(lines: readonly string[], attributes?: Markup): Drawing {
  const rows = lines.map(
    (line, at) => svg`<tspan x="${PADDING_PX}" y="${LINE_PX * (at + 1)}">${line}</tspan>`,
  );
  return {
    heightPx: LINE_PX * lines.length + PADDING_PX,
    content: svg`<text ${attributes}>${rows}</text>`,
  };
}

/** The keys follow each other as words do, and one that is too long for a line wraps. */
function legendOf(keys: readonly LegendKey[], widthPx: number): Drawing {
  const indentPx = KEY_PX + KEY_GAP_PX;
  let [xPx, yPx, heightPx] = [0, 0, 0];
  const placed = keys.map(({ label, colour, dashes = 'none', widthPx: strokePx = 2 }) => {
    const lines = wrapped(label, widthPx - indentPx);
    const keyPx = indentPx + Math.max(...lines.map(widthPxOf));
    if (xPx + keyPx > widthPx) [xPx, yPx] = [0, heightPx];
    const text = paragraph(lines);
    const line = svg`<path d="M${PADDING_PX} ${LINE_PX - FONT_PX / 3}h${KEY_PX}" stroke="${colour}"
stroke-width="${strokePx}" stroke-dasharray="${dashes}"/>`;
    const key = moved(svg`${line}${moved(text.content, indentPx, 0)}`, xPx, yPx);
    xPx += keyPx + LEGEND_GAP_PX;
    heightPx = Math.max(heightPx, yPx + text.heightPx);
    return key;
  });
  return { heightPx, content: svg`<g aria-label="legend">${placed}</g>` };
}
