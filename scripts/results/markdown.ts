import type { PolicySummary } from '../../evaluation/comparison';

export const code = (text: string): string => `\`${text}\``;
export const seconds = (ms: number): string => `${(ms / 1000).toFixed(2)} s`;
export const percent = (share: number): string => `${signed(share)} %`;

function signed(share: number): string {
  return `${share > 0 ? '+' : ''}${(100 * share).toFixed(1)}`;
}

export function difference(summary: PolicySummary): string {
  const { low, high } = summary.relativeDifferenceInterval!;
  return `${percent(summary.relativeDifference)} (${signed(low)} to ${signed(high)})`;
}

export function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
}
