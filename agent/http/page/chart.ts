import { markup, type Markup } from '../../../lib/markup';
import { STEP_MS, STEPS_KEPT, type TimelineStep } from '../../monitoring/timeline';
import { formatDuration } from '../../monitoring/wording';

const MINUTES_SHOWN = (STEP_MS * STEPS_KEPT) / 60_000;

/** The median and 99th percentile on a logarithmic scale. It stretches, so its labels are HTML. */
export function chart(title: string, steps: readonly TimelineStep[]): Markup {
  const filled = steps.filter(({ count }) => count > 0);
  const latest = filled.at(-1);
  if (!latest) {
    return markup`<section><h2>${title}</h2><p class="empty">None in the last ${MINUTES_SHOWN} minutes.</p></section>`;
  }
  const bottom = Math.floor(Math.log10(Math.min(...filled.map(({ medianMs }) => medianMs))));
  const top = Math.floor(Math.log10(Math.max(...filled.map(({ p99Ms }) => p99Ms)))) + 1;
  const powers = Array.from({ length: top - bottom + 1 }, (_, index) => top - index);
  const yOf = (power: number): string => ((100 * (top - power)) / (top - bottom)).toFixed(1);
  const line = (key: 'medianMs' | 'p99Ms'): string =>
    steps
      .map((step, x) => {
        if (step.count === 0) return '';
        const point = `${x} ${yOf(Math.log10(step[key]))}`;
        // The stroke of no length shows a lone point as a dot.
        return steps[x - 1]?.count ? `L${point}` : `M${point}h0`;
      })
      .join('');
  const width = steps.length - 1;
  return markup`<section>
<h2>${title} <small><span class="key median">median ${formatDuration(latest.medianMs)}</span>
<span class="key tail">99th percentile ${formatDuration(latest.p99Ms)}</span></small></h2>
<div class="chart">
<div class="y-axis">${powers.map((power) => markup`<span>${formatDuration(10 ** power)}</span>`)}</div>
<svg viewBox="0 0 ${width} 100" preserveAspectRatio="none" role="img" aria-label="${title} over time">
<path class="grid" d="${powers.map((power) => `M0 ${yOf(power)}h${width}`)}"/>
<path class="tail" d="${line('p99Ms')}"/><path class="median" d="${line('medianMs')}"/>
</svg>
<div class="x-axis"><span>${MINUTES_SHOWN} min ago</span><span>now</span></div>
</div></section>`;
}
