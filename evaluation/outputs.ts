import { callsCsvWriter } from './calls-csv';
import type { EpisodeResult } from './comparison';
import { OutputFile } from '../adapters/files/output-file';
import { readLearningCurve, type LearningCurve } from './report/learning-curve';
import { reportPage, type Report } from './report/page';
import { PolicySeries } from './report/series';

export interface OutputPaths {
  readonly report?: string;
  readonly callsOut?: string;
}

/** The files that a comparison was asked to write. */
export interface Outputs {
  record(result: EpisodeResult): void;
  /** Returns the absolute paths of what was written. */
  finish(outcome: Pick<Report, 'run' | 'notices' | 'comparison'>): Promise<OutputPaths>;
}

/** Does all that can fail on bad input now, before the run. `modelPaths` is by policy. */
export async function openOutputs(
  { report, callsOut, seed }: OutputPaths & { readonly seed: number },
  modelPaths: ReadonlyMap<string, string>,
): Promise<Outputs> {
  const learningCurves = new Map<string, LearningCurve>();
  for (const [policy, path] of report === undefined ? [] : modelPaths) {
    const curve = await readLearningCurve(path);
    if (curve) learningCurves.set(policy, curve);
  }
  const reportFile = report === undefined ? undefined : new OutputFile(report);
  const callsFile = callsOut === undefined ? undefined : new OutputFile(callsOut);
  const writeCalls = callsFile && callsCsvWriter(seed, (text) => callsFile.write(text));
  const series = new Map<string, PolicySeries>();
  return {
    record(result) {
      writeCalls?.(result);
      if (!reportFile) return;
      const { name } = result.policy;
      if (!series.has(name)) series.set(name, new PolicySeries());
      series.get(name)!.add(result);
    },
    async finish(outcome) {
      callsFile?.close();
      reportFile?.write(await reportPage({ ...outcome, series, learningCurves }));
      reportFile?.close();
      return { report: reportFile?.path, callsOut: callsFile?.path };
    },
  };
}
