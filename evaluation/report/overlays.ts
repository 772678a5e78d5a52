import { COLD_CAUSES, type ColdCause } from '../../core/episodes/call-result';
import type { Comparison } from '../comparison';
import { isFpc } from '../verdict';
import { STROKES, WIDE_PX } from './chart-style';
import type { Figure, Stroke } from './figure';
import { tailsChart } from './line-charts';
import type { Plotter } from './plotter';
import { estimatesChart, stackedChart } from './row-charts';
import type { PolicySeries } from './series';

const BACKGROUND: Stroke = { colour: '#d3d6da' };
const CAUSES: Readonly<Record<ColdCause | 'failed', { colour: string; label: string }>> = {
  first: { colour: '#9aa0a6', label: 'first call' },
  elsewhere: { colour: '#56b4e9', label: 'warm elsewhere' },
  busy: { colour: '#0072b2', label: 'all copies busy' },
  evicted: { colour: '#d55e00', label: 'evicted' },
  expired: { colour: '#e69f00', label: 'expired' },
  destroyed: { colour: '#cc79a7', label: 'destroyed' },
  failed: { colour: '#000000', label: 'failed call' },
};

/** Every policy's tail in one chart. Past eight lines none could be told apart, so the rest are grey. */
export function tailsFigures(
  plotter: Plotter,
  comparison: Comparison,
  series: ReadonlyMap<string, PolicySeries>,
): Figure[] {
  const lines = byInterest(comparison).map((name, index) => ({
    name,
    points: series.get(name)!.tail(),
    ...(STROKES[index] ?? BACKGROUND),
  }));
  if (lines.every(({ points }) => points.length < 2)) return [];
  const others = lines.slice(STROKES.length).map(({ name }) => name);
  const legend = [
    ...lines.slice(0, STROKES.length).map((line) => ({ ...line, label: line.name })),
    ...(others.length > 0 ? [{ label: others.join(', '), ...BACKGROUND }] : []),
  ];
  return [{ ...tailsChart(plotter, lines), legend }];
}

export function causesFigures(plotter: Plotter, { policies }: Comparison): Figure[] {
  if (policies.some(({ coldStartsByCause }) => !coldStartsByCause)) return [];
  const parts = [...COLD_CAUSES, 'failed' as const]
    .map((cause) => ({
      ...CAUSES[cause],
      percents: policies.map(({ calls, coldStarts, coldStartRate, coldStartsByCause }) => {
        const failed = Math.round(coldStartRate * calls) - coldStarts;
        return (100 * { ...coldStartsByCause!, failed }[cause]) / calls;
      }),
    }))
    .filter(({ percents }) => percents.some((percent) => percent > 0));
  if (parts.length === 0) return [];
  const names = policies.map(({ policy }) => policy);
  return [stackedChart(plotter, 'Cold starts by cause', names, parts)];
}

export function differencesFigure(plotter: Plotter, { policies, reference }: Comparison): Figure {
  return estimatesChart(plotter, {
    title: `Mean completion time against ${reference}`,
    note: 'Left is faster.',
    nameHead: 'policy',
    measure: 'difference (%)',
    factor: 100,
    estimates: policies
      .toSorted((a, b) => a.meanFctMs - b.meanFctMs)
      .map((row) => ({
        name: row.policy,
        value: row.relativeDifference,
        interval: row.relativeDifferenceInterval,
      })),
    reference,
    // One collapsed policy can stretch the axis tenfold, and the others must still be told apart.
    widthPx: 2 * WIDE_PX,
  });
}

/** Those of the verdict, OpenWhisk's own and the reference, and then the others by added delay. */
function byInterest({ policies, verdict, reference }: Comparison): string[] {
  const ranked = policies
    .toSorted((a, b) => a.meanDelayMs! - b.meanDelayMs!)
    .map((of) => of.policy);
  const { judged = [], stock, fpc } = verdict ?? {};
  const first = [judged[0], stock, fpc, judged[1], reference, ...ranked.filter(isFpc)];
  return [...new Set([...first.filter((name) => typeof name === 'string'), ...ranked])];
}
