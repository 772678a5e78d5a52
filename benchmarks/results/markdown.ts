import type { PolicySummary } from '../../evaluation/comparison';
import { signedPercent } from '../../evaluation/tables';

export const code = (text: string): string => `\`${text}\``;
export const seconds = (ms: number): string => `${(ms / 1000).toFixed(2)} s`;
export const percent = (share: number): string => `${signedPercent(share)} %`;

export function difference(summary: PolicySummary): string {
  const { low, high } = summary.relativeDifferenceInterval!;
  return `${percent(summary.relativeDifference)} (${signedPercent(low)} to ${signedPercent(high)})`;
}

export function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
}
