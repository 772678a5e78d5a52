import { join } from 'node:path';
import { STOCK } from '../../core/registry/openwhisk-schedulers';
import { compareRealRuns, type RealRuns } from '../../evaluation/real-comparison';
import { calibrate, type RemainingError } from '../../live/calibrate/calibrate-simulator';
import { readRealRuns } from '../../live/compare/real-runs-file';
import { code, delayDifference, milliseconds, percent, share, table } from './markdown';
import { caseLabel, notesOn } from './real';

const STEADY_CASES = ['tight', 'roomy'];

/** The folders of `compare` under steady/PART, one for each case. */
export function readSteadyRuns(folder: string, part: string): Promise<RealRuns[]> {
  return Promise.all(STEADY_CASES.map((name) => readRealRuns(join(folder, 'steady', part, name))));
}

/** Only the runs under steady/training are calibrated on. The pairs are a second check. */
export async function steadyTable(folder: string): Promise<string> {
  const heldOut = await readSteadyRuns(folder, 'held-out');
  const pairs = await readSteadyRuns(folder, 'pairs');
  const training = await readSteadyRuns(folder, 'training');
  const { policies, overheads } = await calibrate(training, [...heldOut, ...pairs]);
  const firstOfPairs = heldOut.flatMap((real) => real.policies).length;
  const errors = policies.slice(0, firstOfPairs);
  const rows = await Promise.all(heldOut.map((real) => rowsOf(real, errors)));
  const head = ['Case', 'Policy', 'Added delay', 'Against stock', 'p99', 'Failed', 'Cold starts'];
  return [
    table([...head, 'Simulated delay', 'Simulated cold starts'], rows.flat()),
    [...notesOn(heldOut, overheads), noteOnPairs(policies.slice(firstOfPairs))].join('\n'),
  ].join('\n\n');
}

async function rowsOf(real: RealRuns, errors: readonly RemainingError[]): Promise<string[][]> {
  const { policies } = await compareRealRuns(real, { reference: STOCK });
  return policies.map((row, index) => {
    const simulated = errors.find(
      ({ scenario, policy }) => scenario === real.scenario.name && policy === row.policy,
    )!;
    return [
      index === 0 ? caseLabel(real, row.calls) : '',
      code(row.policy),
      milliseconds(row.meanDelayMs!),
      row.policy === STOCK ? '' : delayDifference(row),
      milliseconds(row.p99DelayMs!),
      `${row.failedCalls}`,
      share(simulated.realColdStartRate),
      `${milliseconds(simulated.simulatedMeanDelayMs)} (${percent(simulated.delayError)})`,
      share(simulated.simulatedColdStartRate),
    ];
  });
}

function noteOnPairs(errors: readonly RemainingError[]): string {
  const ofDelay = errors.map(({ delayError }) => delayError);
  const ofColdStarts = errors.map((one) => one.simulatedColdStartRate - one.realColdStartRate);
  const points = (100 * Math.max(...ofColdStarts.map(Math.abs))).toFixed(1);
  return (
    `- On the pairs above, the same overheads are off by ${percent(Math.min(...ofDelay))} to ` +
    `${percent(Math.max(...ofDelay))} in added delay, and by at most ${points} points in cold starts.`
  );
}
