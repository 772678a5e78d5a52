import Table from 'cli-table3';
import type { ReplayReport } from '../../live/replay/replay';
import { describeScale } from '../../live/replay/scale';
import type { CallSummary } from '../../live/replay/summary';

export function formatReplay(report: ReplayReport): string {
  const table = new Table({
    head: ['function', 'calls', 'completed', 'mean ms', 'median ms', 'p99 ms', 'cold'],
    colAligns: ['left', 'right', 'right', 'right', 'right', 'right', 'right'],
    style: { head: [], border: [], compact: true },
  });
  for (const tally of report.functions) table.push(rowOf(tally.functionName, tally));
  table.push(rowOf('all', report));
  const late = report.senderLateMs;
  return [
    `Scenario ${report.scenario}, seed ${report.seed}, arrivals: ${report.arrivals}`,
    `Scale: ${describeScale(report.scale)}`,
    table.toString(),
    `${report.completed} of ${report.calls} calls completed in ${Math.round(report.seconds)} s; ` +
      `${report.refused} refused${reasonsOf(report.refusedByStatus)}, ` +
      `${report.failed} failed${reasonsOf(report.failedByReason)}, ` +
      `${report.lost} lost${reasonsOf(report.lostByReason)}`,
    `The sender ran ${late.mean.toFixed(1)} ms late on average, and ${late.max.toFixed(1)} at most`,
  ].join('\n');
}

function rowOf(name: string, tally: CallSummary): (string | number)[] {
  const { calls, completed, meanFctMs, medianFctMs, p99FctMs, coldStartRate } = tally;
  const times = [meanFctMs, medianFctMs, p99FctMs].map((ms) => ms?.toFixed(0) ?? '-');
  const cold = coldStartRate === null ? '-' : `${(100 * coldStartRate).toFixed(0)} %`;
  return [name, calls, completed, ...times, cold];
}

function reasonsOf(counts: Record<string, number>): string {
  const reasons = Object.entries(counts).map(([reason, count]) => `${reason}: ${count}`);
  return reasons.length > 0 ? ` (${reasons.join(', ')})` : '';
}
