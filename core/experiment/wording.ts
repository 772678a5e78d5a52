import { CONFIDENCE } from '../../lib/intervals';
import { listedShare, type Breakdown, type NamedRow } from './breakdown';
import type { Figure, FigureName } from './figures';
import { MIN_PAIRS, type ExperimentResult } from './judge';

/** The words that the terminal and the page share. */
export const FIGURE_TITLES: Readonly<Record<FigureName, string>> = {
  meanFctMs: 'mean',
  p95FctMs: '95th percentile',
  p99FctMs: '99th percentile',
  coldStartShare: 'cold starts',
};

export const FINDINGS: Readonly<Record<Figure['verdict'], string>> = {
  'too-few-calls': 'too few calls',
  'too-few-pairs': 'too few pairs',
  inconclusive: 'unclear',
  'model-better': 'better',
  'model-worse': 'worse',
};

export const NO_BREAKDOWN =
  'Percentiles and names will follow once a whole block of windows has been tallied with them.';

/** Each is empty if the figure lacks it. */
export type FigureText = Readonly<Record<'stock' | 'model' | 'difference' | 'interval', string>>;

export function figureText(name: FigureName, figure: Figure): FigureText {
  const { stock, model, difference, interval } = figure;
  const isShare = name === 'coldStartShare';
  const value = isShare ? (share: number): string => `${(100 * share).toFixed(2)} %` : duration;
  const change = (share: number): string => signed(share, isShare ? 2 : 1);
  return {
    stock: stock === null ? '' : value(stock),
    model: model === null ? '' : value(model),
    difference: difference === null ? '' : `${change(difference)} ${isShare ? 'points' : '%'}`,
    interval: interval ? `${change(interval.low)} to ${change(interval.high)}` : '',
  };
}

export function overallCaption({ calls, pairs }: Breakdown): string {
  return (
    `The percentiles and cold starts are of ${calls} calls in ${pairs} ` +
    `${pairs === 1 ? 'pair' : 'pairs'} of windows. ` +
    `Their three intervals hold together with ${100 * CONFIDENCE} % confidence.`
  );
}

export function namesCaption(kind: string, rows: readonly NamedRow[], of: Breakdown): string {
  const share = (100 * listedShare(rows, of)).toFixed(1);
  return `The busiest ${kind}, with ${share} % of those calls`;
}

export const NAMES_NOTE =
  'Each cell has stock → model, the difference and its interval. The intervals of all namespaces ' +
  `and actions are widened to hold together with ${100 * CONFIDENCE} % confidence.`;

export function conclusionOf(result: ExperimentResult): string[] {
  const { pairs, difference, interval, confidence, verdict } = result;
  if (!interval) return [`Too few pairs to compare: ${pairs} of at least ${MIN_PAIRS}.`];
  const change = (share: number): string => `${signed(share, 1)} %`;
  return [
    `Mean completion time, model against stock: ${change(difference!)} ` +
      `(${100 * confidence} % interval ${change(interval.low)} to ${change(interval.high)}).`,
    verdict === 'inconclusive'
      ? 'The interval includes zero, so this shows no difference either way.'
      : `The model is ${verdict === 'model-faster' ? 'faster' : 'slower'}.`,
  ];
}

function duration(ms: number): string {
  return ms < 1000 ? `${ms.toFixed(ms < 100 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(2)} s`;
}

function signed(share: number, decimals: number): string {
  return `${share > 0 ? '+' : ''}${share === Infinity ? '∞' : (100 * share).toFixed(decimals)}`;
}
