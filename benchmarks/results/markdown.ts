import type { PolicySummary } from '../../evaluation/comparison';
import type { Interval } from '../../lib/intervals';
import { signedPercent } from '../../evaluation/tables';
import type { DelayDifference } from '../../evaluation/verdict';

export const code = (text: string): string => `\`${text}\``;
export const seconds = (ms: number): string => `${(ms / 1000).toFixed(2)} s`;
export const percent = (share: number): string => `${signedPercent(share)} %`;
export const milliseconds = (ms: number): string => `${Math.round(ms).toLocaleString('en')} ms`;
export { percent as share } from '../../evaluation/tables';

export function difference(summary: PolicySummary): string {
  return change(summary.relativeDifference, summary.relativeDifferenceInterval);
}

export function delayDifference(summary: DelayDifference): string {
  return change(summary.relativeDelayDifference!, summary.relativeDelayDifferenceInterval);
}

function change(value: number, interval: Interval | null): string {
  const range = interval && ` (${signedPercent(interval.low)} to ${signedPercent(interval.high)})`;
  return `${percent(value)}${range ?? ''}`;
}

export function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
}
