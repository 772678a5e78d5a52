import type { Stroke } from './figure';

/** Two wide charts fit side by side in the page, as do four panels. */
export const WIDE_PX = 540;
export const PANEL_PX = 264;

export const OWN_COLOUR = '#1f5fbf';
export const REFERENCE_COLOUR = '#9aa0a6';
export const TARGET_COLOUR = '#c5221f';

const DASHED = '7 4';
const DOTTED = '2 4';

/** Okabe and Ito's colours, which stay apart for colour-blind readers. Dashes tell them apart too. */
export const STROKES: readonly Stroke[] = [
  { colour: '#0072b2' },
  { colour: '#000000', dashes: DASHED },
  { colour: '#d55e00', dashes: DASHED },
  { colour: '#009e73' },
  { colour: '#cc79a7' },
  { colour: '#e69f00', dashes: DOTTED },
  { colour: '#56b4e9', dashes: DASHED },
  { colour: '#5e3c99', dashes: DOTTED },
];
