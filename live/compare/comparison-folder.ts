import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { lockOutput } from '../../adapters/files/output-lock';
import { reserveOutputs } from '../../adapters/files/output-paths';
import { changedInput, type InputDigests } from '../../core/episodes/input-digests';
import type { OutputPaths } from '../../evaluation/outputs';
import { RUNS_VERSION, type RealRuns } from '../../evaluation/real-comparison';
import { InputError, messageOf } from '../../lib/input-error';
import { readRealRuns, runsPath } from './real-runs-file';

/** What the runs of one comparison have in common. */
type Identity = Pick<RealRuns, 'scenario' | 'arrivals' | 'synthetic' | 'seed' | 'policies'> & {
  readonly inputs: InputDigests;
};

export function reportPaths(folder: string): Required<OutputPaths> {
  return { report: join(folder, 'report.html'), callsOut: join(folder, 'calls.csv') };
}

/** Takes the folder for this process, and gives the runs that it holds. */
export async function openRuns(
  identity: Identity,
  inputPaths: readonly string[],
  { out, resume }: { out: string; resume?: boolean },
): Promise<RealRuns> {
  try {
    if (!resume) mkdirSync(out, { recursive: true });
  } catch (error) {
    throw new InputError(`cannot write to ${out}: ${messageOf(error)}`);
  }
  const path = runsPath(out);
  const reports = Object.values(reportPaths(out));
  reserveOutputs(inputPaths, [path, ...reports]);
  if (resume) return resumed(await readRealRuns(out), identity, path);
  // This also finds a folder that cannot be written, before it costs a run.
  lockOutput(path);
  const earlier = [path, ...reports].find((file) => existsSync(file));
  if (earlier) {
    const remedy = earlier === path ? 'add --resume' : 'move it';
    throw new InputError(`${earlier} exists; choose another --out, or ${remedy}`);
  }
  return { version: RUNS_VERSION, ...identity, testbed: '', warnings: [], runs: [] };
}

function resumed(real: RealRuns, { inputs, ...named }: Identity, path: string): RealRuns {
  const names = Object.keys(named) as (keyof typeof named)[];
  const changed =
    names.find((name) => !isDeepStrictEqual(asSaved(real[name]), asSaved(named[name]))) ??
    changedInput(real.inputs, inputs);
  if (changed) {
    throw new InputError(`${path} is of another comparison: it differs in its ${changed}`);
  }
  return { ...real, inputs };
}

/** JSON drops the fields that are undefined, which is no change. */
function asSaved(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value));
}
