import { printNotices } from '../../adapters/process/notices';
import { chooseReference } from '../../evaluation/comparison';
import { openSimulation } from '../../evaluation/open-simulation';
import type { Outcome } from '../../evaluation/outcome';
import { openOutputs, type OutputPaths } from '../../evaluation/outputs';
import { provenanceOf } from '../../evaluation/provenance';
import {
  coldStartGuesses,
  compareRealRuns,
  noticesOf,
  runOf,
} from '../../evaluation/real-comparison';
import { reportPaths } from './comparison-folder';
import { entryOf, recordRuns, type RecordingRequest } from './record-runs';

export interface LiveComparisonRequest extends RecordingRequest {
  readonly policy: readonly string[];
  readonly reference?: string;
}

export interface LiveComparison extends Outcome {
  readonly written: OutputPaths;
  readonly coldStartGuesses: ReturnType<typeof coldStartGuesses>;
  readonly notices: readonly string[];
}

/** Runs the policies in turns on a real testbed, and writes the report and the calls beside the runs. */
export async function compareLive(request: LiveComparisonRequest): Promise<LiveComparison> {
  const named = await Promise.all(request.policy.map(entryOf));
  const entries = [...new Map(named.map((entry) => [entry.name, entry])).values()];
  const names = entries.map(({ name }) => name);
  const reference = chooseReference(names, request.reference);
  const opened = await openSimulation(request);
  printNotices(opened.source);
  const provenance = await provenanceOf(request);

  const real = await recordRuns(entries, opened, request);
  const outputs = await openOutputs({ ...reportPaths(request.out), seed: request.seed }, new Map());
  const comparison = await compareRealRuns(real, { reference }, ...outputs.observers());
  const outcome = { run: { ...runOf(real), ...provenance }, notices: noticesOf(real), comparison };
  const written = await outputs.finish(outcome);
  return { ...outcome, written, coldStartGuesses: coldStartGuesses(real) };
}
