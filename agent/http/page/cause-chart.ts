import { markup, type Markup } from '../../../lib/markup';
import { sum } from '../../../lib/statistics';
import { MINUTES_KEPT, type CauseCounts } from '../../monitoring/cause-counts';
import { formatCount } from '../../monitoring/wording';

/** A stacked bar for each minute. A cause has its name as a class, which gives it its colour. */
export function causeChart<Cause extends string>(
  title: string,
  counts: CauseCounts<Cause>,
  nowMs: number,
): Markup {
  const minutes = counts.byMinute(nowMs);
  const most = Math.max(...minutes.map((minute) => sum(Object.values<number>(minute))));
  if (most === 0) {
    return markup`<section><h2>${title}</h2><p class="empty">None in the last hour.</p></section>`;
  }
  const top = 2 * Math.ceil(most / 2);
  const heights = minutes.map(() => 0);
  const layers = counts.causes.flatMap((cause) => {
    const total = sum(minutes.map((minute) => minute[cause]));
    const bars = minutes.map(({ [cause]: count }, x) =>
      count > 0 ? `M${x + 0.1} ${top - (heights[x]! += count)}h0.8v${count}h-0.8z` : '',
    );
    return total > 0 ? { cause, total, bars } : [];
  });
  return markup`<section>
<h2>${title} <small>${layers.map(({ cause, total }) => markup`<span class="key ${cause}">${cause} ${formatCount(total)}</span> `)}</small></h2>
<div class="chart">
<div class="y-axis">${[top, top / 2, 0].map((count) => markup`<span>${formatCount(count)}</span>`)}</div>
<svg viewBox="0 0 ${MINUTES_KEPT} ${top}" preserveAspectRatio="none" role="img" aria-label="${title}, by cause">
<path class="grid" d="${[0, top / 2, top].map((y) => `M0 ${y}h${MINUTES_KEPT}`)}"/>
${layers.map(({ cause, bars }) => markup`<path class="bars ${cause}" d="${bars}"/>`)}
</svg>
<div class="x-axis"><span>${MINUTES_KEPT} min ago</span><span>now</span></div>
</div></section>`;
}
