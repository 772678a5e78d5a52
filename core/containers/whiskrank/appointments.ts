import { mean } from '../../../lib/statistics';

/** How far a timer's gaps may differ. OpenWhisk's alarms and the way to the agent add some jitter. */
const JITTER_MS = 250;
/** A function that calls more often keeps its container running anyway. */
const LEAST_GAP_MS = 5000;
const MINUTE_MS = 60_000;
/** Equal gaps are a habit only if there are this many times more than chance would give. */
const ABOVE_CHANCE = 8;
/** Gaps that all lie within this factor of each other are one habit, though a loose one. */
const LOOSE = { ratio: 2.5, leastGaps: 4, trimmedShare: 0.1 };

/** A span of time after a call in which the next has often come. */
export interface Appointment {
  readonly fromMs: number;
  readonly toMs: number;
  /** How many of the gaps ended in it. */
  readonly gaps: number;
}

/** Splits gaps into the habits of a regular caller, by ascending time, and the rest. */
export function findAppointments(gapsMs: readonly number[]): {
  appointments: Appointment[];
  otherGapsMs: number[];
} {
  const sorted = gapsMs.toSorted((a, b) => a - b);
  const appointments: Appointment[] = [];
  const otherGapsMs: number[] = [];
  for (let first = 0, end = 0; first < sorted.length; first = end) {
    while (sorted[end]! - sorted[first]! <= 2 * JITTER_MS) end++;
    const alike = sorted.slice(first, end);
    if (!isHabit(alike, sorted)) otherGapsMs.push(...alike);
    else appointments.push(appointmentOf(alike, JITTER_MS));
  }
  return appointments.length > 0 ? { appointments, otherGapsMs } : looseHabitOf(sorted);
}

/** A gap of whole minutes counts as a repeat, so a timer is known by its second call. */
function isHabit(alike: readonly number[], all: readonly number[]): boolean {
  const gapMs = mean(alike);
  if (gapMs < LEAST_GAP_MS) return false;
  const isWholeMinutes = Math.abs(gapMs - MINUTE_MS * Math.round(gapMs / MINUTE_MS)) < JITTER_MS;
  const repeats = alike.length - 1 + Number(isWholeMinutes);
  const nearby = all.filter((otherMs) => Math.abs(otherMs - gapMs) < gapMs / 2).length;
  const byChance = ((nearby - alike.length + 1) * 4 * JITTER_MS) / gapMs;
  return repeats > ABOVE_CHANCE * byChance;
}

function looseHabitOf(sorted: number[]): ReturnType<typeof findAppointments> {
  const trimmed = Math.floor(LOOSE.trimmedShare * sorted.length);
  const usual = sorted.slice(trimmed, sorted.length - trimmed);
  const [leastMs, mostMs] = [usual[0]!, usual.at(-1)!];
  if (usual.length < LOOSE.leastGaps || leastMs < LEAST_GAP_MS || mostMs > LOOSE.ratio * leastMs) {
    return { appointments: [], otherGapsMs: sorted };
  }
  // The next gap is about as likely to fall outside the known ones as between any two of them.
  const appointments = [appointmentOf(usual, (mostMs - leastMs) / (usual.length - 1))];
  return { appointments, otherGapsMs: sorted.filter((ms) => ms < leastMs || ms > mostMs) };
}

function appointmentOf(sorted: readonly number[], marginMs: number): Appointment {
  return { fromMs: sorted[0]! - marginMs, toMs: sorted.at(-1)! + marginMs, gaps: sorted.length };
}
