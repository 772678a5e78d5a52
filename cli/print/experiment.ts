import { MAX_WINDOWS } from '../../core/protocol/experiment';
import { MIN_PAIRS, type ArmResult, type ExperimentResult } from '../../core/experiment/judge';
import { percent, signedPercent } from '../../evaluation/tables';
import { terminalTable } from './terminal-table';

export function formatExperiment(result: ExperimentResult): string {
  const { sinceMs, windowMs, pairs, emptyPairs, fallbackShare } = result;
  const lines = [
    `Begun at ${new Date(sinceMs).toISOString()}, in windows of ${windowMs / 1000} s, ` +
      `each without its first ${100 * result.leftOutShare} %.`,
    `Finished pairs of windows: ${pairs}` +
      (emptyPairs > 0 ? `, and ${emptyPairs} left out for a window without calls.` : '.'),
  ];
  if (result.full) lines.push(`The tally is full: it holds the first ${MAX_WINDOWS} windows.`);
  if (fallbackShare !== null) {
    const head = ['', 'calls', 'mean completion (ms)', 'cold starts', 'failures'];
    const rows = [armRow('stock', result.stock), armRow('model', result.model)];
    lines.push(
      terminalTable({ head, rows }),
      `${percent(fallbackShare)} of the model's calls fell back to stock, and count for the model.`,
    );
  }
  return [...lines, conclusion(result)].join('\n');
}

function armRow(name: string, arm: ArmResult): string[] {
  const { calls, meanFctMs, timedCalls, coldStarts, failures } = arm;
  const cold = timedCalls > 0 ? `${coldStarts} (${percent(coldStarts / timedCalls)})` : 'not known';
  return [name, `${calls}`, meanFctMs!.toFixed(1), cold, `${failures}`];
}

function conclusion({
  pairs,
  difference,
  interval,
  confidence,
  verdict,
}: ExperimentResult): string {
  if (!interval) return `Too few pairs to compare: ${pairs} of at least ${MIN_PAIRS}.`;
  const signed = (share: number): string => `${signedPercent(share)} %`;
  const meaning =
    verdict === 'inconclusive'
      ? 'The interval includes zero, so this shows no difference either way.'
      : `The model is ${verdict === 'model-faster' ? 'faster' : 'slower'}.`;
  return (
    `Mean completion time, model against stock: ${signed(difference!)} ` +
    `(${100 * confidence} % interval ${signed(interval.low)} to ${signed(interval.high)}).\n${meaning}`
  );
}
