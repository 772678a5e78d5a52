import { COLD_CAUSES, type ColdCause } from '../../core/episodes/call-result';
import { markup as html, type Markup } from '../../lib/markup';
import type { Comparison } from '../comparison';
import { isFpc } from '../verdict';
import type { Charts, Stroke } from './charts';
import { figure } from './layout';
import type { PolicySeries } from './series';

/** Okabe and Ito's colours, which stay apart for colour-blind readers. Dashes tell them apart too. */
const STROKES: readonly Stroke[] = [
  { colour: '#0072b2', style: 'solid' },
  { colour: '#000000', style: 'dashed' },
  { colour: '#d55e00', style: 'dashed' },
  { colour: '#009e73', style: 'solid' },
  { colour: '#cc79a7', style: 'solid' },
  { colour: '#e69f00', style: 'dotted' },
  { colour: '#56b4e9', style: 'dashed' },
  { colour: '#5e3c99', style: 'dotted' },
];
const BACKGROUND: Stroke = { colour: '#d3d6da', style: 'solid' };
const CAUSES: Readonly<Record<ColdCause | 'failed', { colour: string; meaning: string }>> = {
  first: { colour: '#9aa0a6', meaning: 'first call' },
  elsewhere: { colour: '#56b4e9', meaning: 'warm elsewhere' },
  busy: { colour: '#0072b2', meaning: 'all copies busy' },
  evicted: { colour: '#d55e00', meaning: 'evicted' },
  expired: { colour: '#e69f00', meaning: 'expired' },
  destroyed: { colour: '#cc79a7', meaning: 'destroyed' },
  failed: { colour: '#000000', meaning: 'failed call' },
};

/** Every policy's tail in one chart. Past eight lines none could be told apart, so the rest are grey. */
export function tailsFigure(
  comparison: Comparison,
  series: ReadonlyMap<string, PolicySeries>,
  charts: Charts,
): Markup {
  const lines = byInterest(comparison).map((policy, index) => ({
    policy,
    points: series.get(policy)!.tail(),
    ...(STROKES[index] ?? BACKGROUND),
  }));
  if (lines.every(({ points }) => points.length < 2)) return html``;
  const others = lines.slice(STROKES.length).map(({ policy }) => policy);
  const keys = [
    ...lines.slice(0, STROKES.length),
    ...(others.length > 0 ? [{ policy: others.join(', '), ...BACKGROUND }] : []),
  ].map(({ policy, colour, style }) => key(`3px ${style} ${colour}`, policy));
  return figure(
    'The tails: calls with more added delay than this; lower is better',
    html`${charts.tails(lines.toReversed())} ${legend(keys)}`,
  );
}

export function causesFigure({ policies }: Comparison, charts: Charts): Markup {
  if (policies.some(({ coldStartsByCause }) => !coldStartsByCause)) return html``;
  const bars = policies
    .flatMap(({ policy, calls, coldStarts, coldStartRate, coldStartsByCause }) => {
      const counts = {
        ...coldStartsByCause!,
        failed: Math.round(coldStartRate * calls) - coldStarts,
      };
      return [...COLD_CAUSES, 'failed' as const].map((cause) => {
        return { policy, percent: (100 * counts[cause]) / calls, ...CAUSES[cause] };
      });
    })
    .filter(({ percent }) => percent > 0);
  if (bars.length === 0) return html``;
  const keys = Object.values(CAUSES)
    .filter(({ colour }) => bars.some((bar) => bar.colour === colour))
    .map(({ colour, meaning }) => key(`10px solid ${colour}`, meaning));
  const names = policies.map(({ policy }) => policy);
  return figure('Cold starts by cause', html`${charts.stackedBars(names, bars)} ${legend(keys)}`);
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

function key(border: string, label: string): Markup {
  return html`<li><span style="border-top: ${border}"></span>${label}</li>`;
}

function legend(keys: readonly Markup[]): Markup {
  return html`<ul class="legend">
    ${keys}
  </ul>`;
}
