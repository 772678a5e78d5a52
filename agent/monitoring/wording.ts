const WHOLE_NUMBERS = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });

export function formatCount(count: number): string {
  return WHOLE_NUMBERS.format(count);
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatDuration(ms: number): string {
  const rounded = (value: number): number => Number(value.toPrecision(value < 100 ? 2 : 3));
  if (ms > 0 && ms < 1) return `${rounded(ms * 1000)} µs`;
  return ms < 1000 ? `${rounded(ms)} ms` : `${rounded(ms / 1000)} s`;
}

/** Rounds down, so that 100% means all. */
export function formatShare(part: number, whole: number): string {
  return whole > 0 ? `${Math.floor((1000 * part) / whole) / 10}%` : '–';
}
