import { createHash } from 'node:crypto';
import { InputError } from '../../lib/input-error';
import { sum } from '../../lib/statistics';
import type { Companion, Counts, FunctionId, Notify, Traits } from '../traces/layout';
import { Sample, type SampleSettings } from './sample';
import { seriesOfCounts, type Series } from './series';
import { MAX_LISTED_MINUTES, type ServiceTrace, type TracedFunction } from './service-trace';

/** A function's calls in one file. */
interface Part {
  readonly file: number;
  /** By the trace's own clock, if it has one. */
  readonly firstMinute?: number;
  series: Series;
}

interface Member {
  readonly key: string;
  readonly id: FunctionId;
  readonly parts: Part[];
  traits: Traits;
}

/**
 * Reads files of counts in the order given. A file that has a function of the day so far begins the
 * next day, and any other adds its functions to that day.
 */
export async function readCounts(
  files: readonly Counts[],
  companions: readonly Companion[],
  settings: SampleSettings,
  notify: Notify,
): Promise<ServiceTrace> {
  const sample = new Sample<Member>(settings);
  const startMinutes: number[] = [];
  let [firstFileOfDay, days, minutes, duplicates, repeats] = [0, 1, 0, 0, 0];
  for (const [file, contents] of files.entries()) {
    let [fileMinutes, rows, isNextDay] = [0, 0, false];
    for await (const { callsByMinute, id, firstMinute, traits } of contents.read(notify)) {
      fileMinutes = callsByMinute.length;
      if (!callsByMinute.some((calls) => calls > 0)) continue;
      const isMadeUp = isRelabelled(id);
      const key = isMadeUp ? digestOf(callsByMinute) : (keyOf(id) ?? `${file} ${rows++}`);
      const { member, lastFile = -1 } = sample.offer(key, file, () => ({
        key,
        id,
        parts: [],
        traits: {},
      }));
      if (isMadeUp && lastFile >= 0) {
        duplicates++;
        continue;
      }
      if (lastFile === file) repeats++;
      else isNextDay ||= lastFile >= firstFileOfDay;
      if (!member) continue;
      member.traits = merged(member.traits, traits?.() ?? {});
      if (lastFile === file) addCounts(member.parts.at(-1)!, callsByMinute);
      else member.parts.push({ file, firstMinute, series: seriesOfCounts(callsByMinute) });
    }
    if (isNextDay) [firstFileOfDay, days] = [file, days + 1];
    startMinutes.push(isNextDay ? minutes : (startMinutes.at(-1) ?? 0));
    minutes = Math.max(minutes, startMinutes[file]! + fileMinutes);
    refuseTooMany(sample.values());
  }
  if (days > 1)
    notify(`the files are played as ${days} days in a row, in the order of their names`);
  if (duplicates > 0)
    notify(`left out ${duplicates} duplicate series, since the trace's ids are made up`);
  if (repeats > 0) {
    notify(
      `${repeats} rows repeat a function of their file, and are added to it; give each day its own file`,
    );
  }
  const members = sample.values();
  await addTraits(members, companions, notify);
  const functions = members.map((member) => tracedOf(member, startMinutes));
  return { functions, minutes, allFunctions: sample.seen };
}

/**
 * No real function has the hash of its app and of its owner. Copies with such ids were resampled, so
 * only its series tells one function from another.
 */
function isRelabelled({ name, app, owner }: FunctionId): boolean {
  return name !== undefined && name === app && name === owner;
}

function digestOf(callsByMinute: Uint32Array): string {
  return createHash('sha256').update(callsByMinute).digest('hex');
}

function keyOf({ name, app, owner, scope }: FunctionId): string | undefined {
  return [owner, scope, app, name].join('\n').trim() || undefined;
}

function addCounts(part: Part, callsByMinute: Uint32Array): void {
  const { minutes, counts } = part.series;
  minutes.forEach((minute, index) => (callsByMinute[minute]! += counts[index]!));
  part.series = seriesOfCounts(callsByMinute);
}

function refuseTooMany(members: readonly Member[]): void {
  const listed = members.flatMap(({ parts }) => parts.map(({ series }) => series.minutes.length));
  if (sum(listed) <= MAX_LISTED_MINUTES) return;
  throw new InputError(
    `the functions may have at most ${MAX_LISTED_MINUTES} minutes with calls in all; ` +
      'pass fewer days, or lower service.functions',
  );
}

async function addTraits(
  members: readonly Member[],
  companions: readonly Companion[],
  notify: Notify,
): Promise<void> {
  const byId = new Map<string, Member[]>();
  for (const member of members) {
    for (const field of ['name', 'app'] as const) {
      const key = `${field} ${member.id[field]?.toLowerCase()}`;
      if (member.id[field] === undefined) continue;
      if (!byId.get(key)?.push(member)) byId.set(key, [member]);
    }
  }
  for (const companion of companions) {
    for await (const { id, traits } of companion.read?.(notify) ?? []) {
      const found = (['name', 'app'] as const).flatMap(
        (field) => byId.get(`${field} ${id[field]?.toLowerCase()}`) ?? [],
      );
      for (const member of new Set(found)) {
        if (!agree(member.id, id)) continue;
        const { runMsByMinute, ...others } = traits();
        member.traits = merged(member.traits, others);
        if (runMsByMinute) for (const part of member.parts) addRunTimes(part, runMsByMinute);
        if (id.name === undefined && member.id.name !== undefined) {
          notify("where the trace measures only whole apps, each function gets its app's figures");
        }
      }
    }
  }
}

/** Copies drop some of the ids, so only those that both rows have are compared. */
function agree(a: FunctionId, b: FunctionId): boolean {
  return (['name', 'app', 'owner', 'scope'] as const).every(
    (field) => !a[field] || !b[field] || a[field].toLowerCase() === b[field].toLowerCase(),
  );
}

/** Of several days, the one with the most calls gives the run times, and the fullest the memory. */
function merged(old: Traits, more: Traits): Traits {
  const larger = (a?: number, b?: number): number | undefined =>
    a === undefined || b === undefined ? (a ?? b) : Math.max(a, b);
  const isBetter = (more.runTimes?.calls ?? -1) > (old.runTimes?.calls ?? -1);
  return {
    runTimes: isBetter ? more.runTimes : old.runTimes,
    memoryMb: larger(old.memoryMb, more.memoryMb),
    podMemoryMb: larger(old.podMemoryMb, more.podMemoryMb),
    isTimer: old.isTimer ?? more.isTimer,
  };
}

function addRunTimes(
  part: Part,
  { firstMinute, values }: NonNullable<Traits['runMsByMinute']>,
): void {
  if (part.firstMinute === undefined) return;
  const shift = part.firstMinute - firstMinute;
  const { minutes, runsMs: known } = part.series;
  if (minutes[0]! + shift >= values.length || minutes.at(-1)! + shift < 0) return;
  const runsMs = Float32Array.from(
    minutes,
    (minute, index) => values[minute + shift] ?? known?.[index] ?? NaN,
  );
  part.series = { ...part.series, runsMs };
}

function tracedOf(
  { key, id, parts, traits }: Member,
  startMinutes: readonly number[],
): TracedFunction {
  const length = sum(parts.map(({ series }) => series.minutes.length));
  const [minutes, counts] = [new Uint32Array(length), new Uint32Array(length)];
  const hasRunTimes = parts.some(({ series }) => series.runsMs);
  const runsMs = hasRunTimes ? new Float32Array(length).fill(NaN) : undefined;
  let filled = 0;
  for (const { file, series } of parts) {
    minutes.set(
      series.minutes.map((minute) => startMinutes[file]! + minute),
      filled,
    );
    counts.set(series.counts, filled);
    runsMs?.set(series.runsMs ?? [], filled);
    filled += series.minutes.length;
  }
  return { ...traits, key, name: id.name ?? id.app, series: { minutes, counts, runsMs } };
}
