import { InputError } from '../../lib/input-error';

/** The hash in which the active agent tallies a live experiment; see docs/formats.md. */
export const TALLY_VERSION = 1;
/** Later windows are not tallied, which caps the size of the hash. */
export const MAX_WINDOWS = 2000;
/** Containers and backlog carry over, so calls that arrive in this first part are left out. */
export const LEFT_OUT_SHARE = 0.2;

export const HEAD_FIELDS = ['v', 'sinceMs', 'windowMs', 'lastWindow', 'longestFctMs'] as const;

const COUNT_NAMES = [
  'calls',
  'totalFctMs',
  /** Those with a timing record. Of the others it is not known whether they started cold. */
  'timedCalls',
  'coldStarts',
  'fallbacks',
  'failures',
] as const;

export type WindowCounts = Record<(typeof COUNT_NAMES)[number], number>;

export interface Tally {
  readonly sinceMs: number;
  readonly windowMs: number;
  /** The latest window in which a call arrived, whether or not that call was counted. */
  lastWindow: number;
  longestFctMs: number;
  readonly windows: Map<number, WindowCounts>;
}

/** The windows go stock, model, model, stock, so that a steady drift in load favours neither. */
export function isModelWindow(window: number): boolean {
  return window % 4 === 1 || window % 4 === 2;
}

export function emptyTally(sinceMs: number, windowMs: number): Tally {
  return { sinceMs, windowMs, lastWindow: 0, longestFctMs: 0, windows: new Map() };
}

export function countsOf({ windows }: Tally, window: number): WindowCounts {
  let counts = windows.get(window);
  if (!counts) {
    counts = { calls: 0, totalFctMs: 0, timedCalls: 0, coldStarts: 0, fallbacks: 0, failures: 0 };
    windows.set(window, counts);
  }
  return counts;
}

/** Field, increment, field, increment, ... Redis adds whole numbers only. */
export function countFields({ windows }: Tally): (string | number)[] {
  return [...windows].flatMap(([window, counts]) =>
    COUNT_NAMES.flatMap((name) => [`${window}:${name}`, Math.round(counts[name])]),
  );
}

export function windowFields(window: number): string[] {
  return COUNT_NAMES.map((name) => `${window}:${name}`);
}

export function damagedAt(field: string): InputError {
  return new InputError(`the experiment's tally is damaged at ${field}; start a new experiment`);
}

/** Undefined if nothing has been tallied. `hash` may hold only some of the windows. */
export function parseTally(hash: Readonly<Record<string, string>>): Tally | undefined {
  if (Object.keys(hash).length === 0) return undefined;
  if (hash.v !== `${TALLY_VERSION}`) {
    throw new InputError("the experiment's tally is of another version; use the agent's whiskrank");
  }
  const numberAt = (field: string): number => {
    if (/^\d{1,15}$/.test(hash[field] ?? '')) return Number(hash[field]);
    throw damagedAt(field);
  };
  const tally = emptyTally(numberAt('sinceMs'), numberAt('windowMs'));
  tally.lastWindow = numberAt('lastWindow');
  tally.longestFctMs = numberAt('longestFctMs');
  for (const field of Object.keys(hash)) {
    if (!/^\d+:calls$/.test(field)) continue;
    const window = parseInt(field);
    for (const name of COUNT_NAMES) countsOf(tally, window)[name] = numberAt(`${window}:${name}`);
  }
  return tally;
}
