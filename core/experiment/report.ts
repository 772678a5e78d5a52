import { emptyTally } from '../protocol/experiment';
import { breakDown, type Breakdown, type GiveWay } from './breakdown';
import { finishedWindows, judgeExperiment, type ExperimentResult } from './judge';
import { TallyReader, type ReadFields } from './tally-reader';

export interface ExperimentReport extends ExperimentResult {
  /** Null until a block of windows with histograms has finished. */
  readonly breakdown: Breakdown | null;
}

/** The result so far, or undefined if nothing has been tallied. `nowMs` is on Redis's clock. */
export async function reportExperiment(
  readFields: ReadFields,
  nowMs: number,
  giveWay: GiveWay = () => Promise.resolve(),
): Promise<ExperimentReport | undefined> {
  const reader = new TallyReader(readFields);
  const head = await reader.head();
  if (!head) return undefined;
  const windows = finishedWindows(head, nowMs);
  const tally = await reader.withWindows(head, windows);
  const groups = await reader.groups(tally, windows);
  // A new experiment may have replaced the hash between two pieces.
  const latest = await reader.head();
  if (latest?.sinceMs !== head.sinceMs) return latest && emptyReport(latest, nowMs);
  const result = judgeExperiment(tally, nowMs);
  await giveWay();
  return { ...result, breakdown: groups.pairs > 0 ? await breakDown(groups, giveWay) : null };
}

export function emptyReport(
  { sinceMs, windowMs }: Pick<ExperimentResult, 'sinceMs' | 'windowMs'>,
  nowMs: number,
): ExperimentReport {
  return { ...judgeExperiment(emptyTally(sinceMs, windowMs), nowMs), breakdown: null };
}
