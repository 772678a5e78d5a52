import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { readLines } from '../../adapters/files/lines';
import { InputError } from '../../lib/input-error';
import { parseJson } from '../../lib/parse-json';
import {
  TRAJECTORY_VERSION,
  trajectoryRecordSchema,
  type TrajectoryRecord,
} from '../../core/protocol/trajectory-format';
import { refuseUnreadable, statInput } from '../../workloads/input-file';
import type { Usage } from './usage';

/** This is several times the length of a decision among 10,000 candidates. */
const MAX_LINE_CHARACTERS = 2 ** 23;
const versionSchema = z.object({ v: z.int() });

/** Each path is a log or a folder of them. The agent's names sort by time, across folders too. */
export async function listLogs(paths: readonly string[]): Promise<string[]> {
  const files: string[] = [];
  for (const path of paths) {
    const stats = await statInput(path);
    if (!stats) throw new InputError(`${path}: no such file or folder`);
    if (stats.isDirectory()) files.push(...(await logsIn(path)));
    else if (stats.isFile()) files.push(path);
    else throw new InputError(`${path}: a log must be a regular file, as it is read several times`);
  }
  return [...new Set(files)].sort((a, b) => basename(a).localeCompare(basename(b), 'en'));
}

export async function* readRecords(
  files: readonly string[],
  usage: Usage,
): AsyncGenerator<TrajectoryRecord> {
  for (const file of files) {
    // A running agent deletes its oldest files, so one may have gone since it was listed.
    if (!(await statInput(file))) continue;
    for await (const line of readLines(file, MAX_LINE_CHARACTERS)) {
      const record = parseJson(trajectoryRecordSchema, line);
      if (record) yield record;
      else usage.skipLine(isOfOtherVersion(line) ? 'other-version' : 'unreadable');
    }
  }
}

async function logsIn(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch(refuseUnreadable(folder));
  const logs = names.filter((name) => /^[^.].*\.jsonl$/i.test(name));
  if (logs.length === 0) throw new InputError(`${folder}: the folder holds no .jsonl file`);
  return logs.map((name) => join(folder, name));
}

function isOfOtherVersion(line: string): boolean {
  return (parseJson(versionSchema, line)?.v ?? TRAJECTORY_VERSION) !== TRAJECTORY_VERSION;
}
