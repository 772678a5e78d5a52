import { z } from 'zod';
import { parseJson } from '../../lib/parse-json';
import { damagedAt, MAX_WINDOWS } from './experiment';

/**
 * The tally's histograms; see docs/formats.md. One for each window and name would be too large, so
 * they are kept for blocks of windows, and for the busiest names of each block.
 */
export const MAX_NAMES = 16;
export const NAME_KINDS = ['namespace', 'action'] as const;
export const SIDES = ['stock', 'model'] as const;
/** Each bin is 2.9 % wider than the one before it. They reach from 1 ms to 70 minutes. */
export const BINS_PER_DOUBLING = 24;
export const BINS = 22 * BINS_PER_DOUBLING;
/** Blocks double in length after this many, so a block is at most an eighth of the time before it. */
const BLOCKS_PER_LENGTH = 8;
/** A stored cell begins with `totalFctMs`, `timedCalls` and `coldStarts`. Its bins follow. */
const FIRST_BIN_AT = 3;

const anyJsonSchema = z.unknown();
const rosterSchema = z.array(z.string()).max(MAX_NAMES);

export type NameKind = (typeof NAME_KINDS)[number];
export type Side = (typeof SIDES)[number];
/** All calls, or those of the name at that place in the block's roster. */
export type CellOwner = 'all' | `${NameKind}:${number}`;

/** One side's calls in one block. */
export interface Cell {
  readonly calls: number;
  readonly totalFctMs: number;
  readonly timedCalls: number;
  readonly coldStarts: number;
  /** For each bin, the calls in it and in all higher ones. It ends at the last bin with a call. */
  readonly callsFromBin: Float64Array;
}

export type Block = Readonly<Record<Side, Cell>>;

export interface CallOutcome {
  readonly fctMs: number;
  readonly isTimed: boolean;
  readonly isCold: boolean;
}

/** The first 16 blocks have one pair of windows each, the next 8 have two, the next 8 four, ... */
export function blockOf(window: number): number {
  const pair = Math.floor(window / 2);
  let doublings = 0;
  while (pair >> doublings >= 2 * BLOCKS_PER_LENGTH) doublings++;
  return doublings * BLOCKS_PER_LENGTH + (pair >> doublings);
}

export function firstWindowOf(block: number): number {
  const doublings = Math.max(0, Math.floor(block / BLOCKS_PER_LENGTH) - 1);
  return Math.min(MAX_WINDOWS, 2 * ((block - doublings * BLOCKS_PER_LENGTH) << doublings));
}

export function rosterField(block: number, kind: NameKind): string {
  return `block:${block}:${kind}`;
}

export function cellField(block: number, owner: CellOwner, side: Side): string {
  return `block:${block}:${owner}:${side}`;
}

/** `stored` begins as an empty array. */
export function addToCell(stored: number[], { fctMs, isTimed, isCold }: CallOutcome): void {
  const bin = Math.min(BINS - 1, Math.floor(BINS_PER_DOUBLING * Math.log2(Math.max(1, fctMs))));
  while (stored.length <= FIRST_BIN_AT + bin) stored.push(0);
  stored[0]! += fctMs;
  if (isTimed) stored[1]!++;
  if (isCold) stored[2]!++;
  stored[FIRST_BIN_AT + bin]!++;
}

export function cellText(stored: readonly number[]): string {
  return JSON.stringify(stored.with(0, Math.round(stored[0]!)));
}

export function parseCell(field: string, text: string): Cell {
  const stored = parseJson(anyJsonSchema, text);
  // A schema for the items would take ten times as long, and a tally has a million of them.
  if (!Array.isArray(stored) || !stored.every(isCount)) throw damagedAt(field);
  const bins = stored.length - FIRST_BIN_AT;
  if (bins < 1 || bins > BINS) throw damagedAt(field);
  const callsFromBin = new Float64Array(bins);
  let calls = 0;
  for (let bin = bins - 1; bin >= 0; bin--) {
    calls += stored[FIRST_BIN_AT + bin]!;
    callsFromBin[bin] = calls;
  }
  const [totalFctMs, timedCalls, coldStarts] = stored as [number, number, number];
  if (calls === 0 || timedCalls > calls || coldStarts > timedCalls) throw damagedAt(field);
  return { calls, totalFctMs, timedCalls, coldStarts, callsFromBin };
}

export function parseRoster(field: string, text: string): string[] {
  const names = parseJson(rosterSchema, text);
  if (!names) throw damagedAt(field);
  return names;
}

function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}
