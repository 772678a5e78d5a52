import { mean, percentile } from '../../lib/statistics';
import type { CallRecord, IncompleteCall } from './call-record';

/** Times and the cold-start rate cover the completed calls, and are null when there are none. */
export interface CallSummary {
  readonly calls: number;
  readonly completed: number;
  readonly refused: number;
  readonly failed: number;
  readonly lost: number;
  readonly meanFctMs: number | null;
  readonly medianFctMs: number | null;
  readonly p99FctMs: number | null;
  readonly coldStartRate: number | null;
}

export interface Summary extends CallSummary {
  readonly refusedByStatus: Record<string, number>;
  readonly failedByReason: Record<string, number>;
  readonly lostByReason: Record<string, number>;
  readonly senderLateMs: { readonly mean: number; readonly p99: number; readonly max: number };
  readonly functions: readonly (CallSummary & { readonly functionName: string })[];
}

export function summarise(records: readonly CallRecord[]): Summary {
  const lateMs = records.map((record) => record.lateMs);
  const byFunction = new Map<string, CallRecord[]>();
  for (const record of records) {
    const own = byFunction.get(record.functionName);
    if (own) own.push(record);
    else byFunction.set(record.functionName, [record]);
  }
  return {
    ...tally(records),
    refusedByStatus: countReasons(records, 'refused'),
    failedByReason: countReasons(records, 'failed'),
    lostByReason: countReasons(records, 'lost'),
    senderLateMs: { mean: mean(lateMs), p99: percentile(lateMs, 0.99), max: percentile(lateMs, 1) },
    functions: [...byFunction.keys()]
      .sort()
      .map((functionName) => ({ functionName, ...tally(byFunction.get(functionName)!) })),
  };
}

function tally(records: readonly CallRecord[]): CallSummary {
  const count = (outcome: IncompleteCall['outcome']): number =>
    records.filter((record) => record.outcome === outcome).length;
  const completed = records.filter((record) => record.outcome === 'completed');
  const fctMs = completed.map((record) => record.fctMs);
  const ifAny = (value: number): number | null => (completed.length > 0 ? value : null);
  return {
    calls: records.length,
    completed: completed.length,
    refused: count('refused'),
    failed: count('failed'),
    lost: count('lost'),
    meanFctMs: ifAny(mean(fctMs)),
    medianFctMs: ifAny(percentile(fctMs, 0.5)),
    p99FctMs: ifAny(percentile(fctMs, 0.99)),
    coldStartRate: ifAny(completed.filter((record) => record.cold).length / completed.length),
  };
}

function countReasons(
  records: readonly CallRecord[],
  outcome: IncompleteCall['outcome'],
): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const record of records) {
    if (record.outcome === outcome) counts[record.reason] = (counts[record.reason] ?? 0) + 1;
  }
  return counts;
}
