const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const MAX_CHARACTERS = 60;
const DATE_AND_TIME =
  /^(.+?)(?:T|[\s,@]+)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*([ap]m)?\s*(Z|UTC|GMT)?(?:([+-]\d\d):?(\d\d)?)?$/i;
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+/i;
const MS_PER_MINUTE = 60_000;

export type DayOrder = 'day-first' | 'month-first';

export interface DateAndTime {
  readonly date: string;
  /** From that date's midnight in UTC. A time with no zone is taken as it is written. */
  readonly timeMs: number;
  readonly hasZone: boolean;
}

export function splitDateAndTime(text: string): DateAndTime | undefined {
  const match = text.length <= MAX_CHARACTERS ? DATE_AND_TIME.exec(text) : null;
  if (!match) return undefined;
  const [, date, hours, minutes, seconds = '0', half, utc, zoneHours, zoneMinutes = '0'] = match;
  const [hour, minute, second] = [
    Number(hours),
    Number(minutes),
    Number(seconds.replace(',', '.')),
  ];
  if (hour > (half ? 12 : 23) || minute > 59 || second >= 61) return undefined;
  const hourOfDay = half ? (hour % 12) + (/p/i.test(half) ? 12 : 0) : hour;
  const sign = zoneHours?.startsWith('-') ? -1 : 1;
  const aheadMinutes = 60 * Number(zoneHours ?? 0) + sign * Number(zoneMinutes);
  return {
    date: date!,
    timeMs:
      (60 * hourOfDay + minute - aheadMinutes) * MS_PER_MINUTE + Math.round(second * 1e6) / 1000,
    hasZone: (utc ?? zoneHours) !== undefined,
  };
}

/** The date's midnight in UTC, or NaN. The order counts only for a date like 01/02/2025. */
export function midnightMsOf(date: string, order: DayOrder): number {
  const parts = date.replace(WEEKDAY, '').split(/[\s,./-]+/);
  if (parts.length !== 3) return NaN;
  const [a, b, c] = parts as [string, string, string];
  const isMonthFirst =
    /^[a-z]/i.test(a) || (order === 'month-first' && /^\d/.test(b) && !date.includes('.'));
  const [year, month, day] = /^\d{4}$/.test(a) ? [a, b, c] : isMonthFirst ? [c, a, b] : [c, b, a];
  // 25-01-05 may begin or end with its year, but spreadsheets write 1/5/25 with the year last.
  if (!(date.includes('-') && /^\d/.test(b) ? /^\d{4}$/ : /^(\d\d){1,2}$/).test(year)) return NaN;
  const monthIndex = /^\d/.test(month)
    ? Number(month) - 1
    : MONTHS.indexOf(month.slice(0, 3).toLowerCase());
  const midnight = new Date(Date.UTC(Number(year.padStart(4, '20')), monthIndex, Number(day)));
  const exists = midnight.getUTCMonth() === monthIndex && midnight.getUTCDate() === Number(day);
  return exists ? midnight.getTime() : NaN;
}
