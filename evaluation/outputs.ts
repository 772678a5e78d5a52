import { OutputFile } from '../adapters/files/output-file';
import { callsCsvWriter } from './calls-csv';
import type { EpisodeObserver } from './comparison';
import { readLearningCurve, type LearningCurve } from './report/learning-curve';
import { reportPage } from './report/page';
import type { ReportedRun } from './report/run-sections';
import { PolicySeries } from './report/series';

export interface OutputPaths {
  readonly report?: string;
  readonly callsOut?: string;
}

/** The files that one or more comparisons were asked to write. */
export interface Outputs {
  /** For the run with this label. There are none if no file was asked for. */
  observers(label?: string): EpisodeObserver[];
  /** Returns the absolute paths of what was written. */
  finish(...outcomes: Omit<ReportedRun, 'series'>[]): Promise<OutputPaths>;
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
  const seriesByRun = new Map<string | undefined, Map<string, PolicySeries>>();
  return {
    observers(label) {
      const series = new Map<string, PolicySeries>();
      seriesByRun.set(label, series);
      const toReport: EpisodeObserver = ({ policy: { name }, episode }) => {
        if (!series.has(name)) series.set(name, new PolicySeries());
        return series.get(name)!.record(episode);
      };
      const toCsv: EpisodeObserver = (start) => writeCalls!(start, label);
      return [...(reportFile ? [toReport] : []), ...(callsFile ? [toCsv] : [])];
    },
    async finish(...outcomes) {
      callsFile?.close();
      const runs = outcomes.map((of) => ({ ...of, series: seriesByRun.get(of.run.label)! }));
      reportFile?.write(await reportPage(runs, learningCurves));
      reportFile?.close();
      return { report: reportFile?.path, callsOut: callsFile?.path };
    },
  };
}
