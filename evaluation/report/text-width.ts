import { printable } from '../../lib/printable';
import { sum } from '../../lib/statistics';

export const FONT_PX = 12;
export const LINE_PX = 15;

/**
 * No font is at hand when a report is written, so these are the widths in DejaVu Sans, rounded up.
 * It is the widest font that a reader's system is likely to choose.
 */
const WIDTHS_EM: readonly (readonly [RegExp, number])[] = [
  [/[ !'(),\-./:;I[\\\]fijlrt|]/, 0.42],
  [/[%@MWmw]/, 1],
  [/[\d$*?_a-z]/, 0.64],
  [/[ -~]/, 0.84],
];
const OTHER_WIDTH_EM = 1.25;

export function widthPxOf(text: string): number {
  const emOf = (character: string): number =>
    WIDTHS_EM.find(([pattern]) => pattern.test(character))?.[1] ?? OTHER_WIDTH_EM;
  return Math.ceil(FONT_PX * sum([...text].map(emOf)));
}

/** Breaks after a space or a separator of a policy's name, and elsewhere only if it must. */
export function wrapped(text: string, maxWidthPx: number): string[] {
  const pieces = printable(text)
    .split(/(?<=[ /:+,])/)
    .flatMap((word) => (widthPxOf(word) > maxWidthPx ? [...word] : [word]));
  const lines = [''];
  for (const piece of pieces) {
    if (widthPxOf((lines.at(-1) + piece).trimEnd()) > maxWidthPx) lines.push(piece);
    else lines[lines.length - 1] += piece;
  }
  return lines.map((line) => line.trimEnd());
}
