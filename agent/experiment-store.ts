import type { Redis } from '../adapters/redis/redis';
import type { Batch, HalfBlock } from '../core/experiment/batch';
import { countFields, TALLY_VERSION } from '../core/protocol/experiment';
import {
  cellField,
  cellText,
  MAX_NAMES,
  NAME_KINDS,
  rosterField,
  type NameKind,
} from '../core/protocol/experiment-blocks';

/**
 * Adds to fields, each of which is a number or a JSON array of numbers. A script is atomic, so a
 * reader never sees half of it. It returns 0 if the hash belongs to another experiment.
 */
const ADD_SCRIPT = `
local key = KEYS[1]
local held = redis.call('HMGET', key, 'v', 'sinceMs', 'windowMs')
if (tonumber(held[2]) or -1) < tonumber(ARGV[2]) then
  redis.call('DEL', key)
  redis.call('HSET', key, 'v', ARGV[1], 'sinceMs', ARGV[2], 'windowMs', ARGV[3])
elseif held[1] ~= ARGV[1] or held[2] ~= ARGV[2] or held[3] ~= ARGV[3] then
  return 0
end
for field, value in pairs({ lastWindow = ARGV[4], longestFctMs = ARGV[5] }) do
  if (tonumber(redis.call('HGET', key, field)) or -1) < tonumber(value) then
    redis.call('HSET', key, field, value)
  end
end
for i = 6, #ARGV, 2 do
  if tonumber(ARGV[i + 1]) then
    redis.call('HINCRBY', key, ARGV[i], ARGV[i + 1])
  else
    local cell = cjson.decode(redis.call('HGET', key, ARGV[i]) or '[]')
    for at, count in ipairs(cjson.decode(ARGV[i + 1])) do cell[at] = (cell[at] or 0) + count end
    redis.call('HSET', key, ARGV[i], cjson.encode(cell))
  end
end
return 1`;

/** Gives a roster's free places to the names that it lacks, and returns the roster. */
const ENROL_SCRIPT = `
local key, sinceMs, field, maxNames = KEYS[1], ARGV[1], ARGV[2], tonumber(ARGV[3])
if redis.call('HGET', key, 'sinceMs') ~= sinceMs then return {} end
local names = cjson.decode(redis.call('HGET', key, field) or '[]')
local before, listed = #names, {}
for _, name in ipairs(names) do listed[name] = true end
for i = 4, #ARGV do
  if #names < maxNames and not listed[ARGV[i]] then
    names[#names + 1] = ARGV[i]
    listed[ARGV[i]] = true
  end
end
if #names > before then redis.call('HSET', key, field, cjson.encode(names)) end
return names`;

/** Writes to the experiment's hash. Every write only adds, so any agent can follow any other. */
export class ExperimentStore {
  constructor(
    private readonly redis: Redis,
    private readonly key: string,
  ) {}

  /** False if the hash belongs to another experiment. */
  async add(batch: Batch): Promise<boolean> {
    const halves = [...batch.halfBlocks.values()];
    const ofAll = halves.flatMap(({ block, side, all }) => [
      cellField(block, 'all', side),
      cellText(all),
    ]);
    if (!(await this.addFields(batch, [...countFields(batch.tally), ...ofAll]))) return false;
    for (const half of halves) {
      for (const kind of NAME_KINDS) await this.addNames(batch, half, kind);
    }
    return true;
  }

  private async addNames(batch: Batch, half: HalfBlock, kind: NameKind): Promise<void> {
    const { block, side } = half;
    const roster = batch.rosters[kind];
    const wish = [
      batch.tally.sinceMs,
      rosterField(block, kind),
      MAX_NAMES,
      ...roster.namesOf(block),
    ];
    const stored = (await this.redis.eval(ENROL_SCRIPT, 1, this.key, ...wish)) as string[];
    roster.adopt(block, stored);
    // One script for all cells would keep Redis from passing on calls for milliseconds.
    for (const [place, name] of stored.entries()) {
      const cell = half[kind].get(name);
      if (!cell) continue;
      await this.addFields(batch, [cellField(block, `${kind}:${place}`, side), cellText(cell)]);
    }
  }

  private async addFields({ tally }: Batch, fields: (string | number)[]): Promise<boolean> {
    const { sinceMs, windowMs, lastWindow, longestFctMs } = tally;
    const head = [TALLY_VERSION, sinceMs, windowMs, lastWindow, longestFctMs];
    return (await this.redis.eval(ADD_SCRIPT, 1, this.key, ...head, ...fields)) === 1;
  }
}
