import { join } from 'node:path';
import { STOCK } from '../../core/registry/openwhisk-schedulers';
import { compareRealRuns, type RealRuns } from '../../evaluation/real-comparison';
import { calibrate, type RemainingError } from '../../live/calibrate/calibrate-simulator';
import { readRealRuns } from '../../live/compare/real-runs-file';
import { code, delayDifference, milliseconds, percent, share, table } from './markdown';
import { caseLabel, notesOn } from './real';

export const STEADY_CASES = ['tight', 'roomy'];

/** The folder of `compare` under steady/PART for one case. */
export function readSteadyRuns(folder: string, part: string, name: string): Promise<RealRuns> {
  return readRealRuns(join(folder, 'steady', part, name));
}

/** Only the runs under steady/training are calibrated on. */
export async function steadyTable(folder: string): Promise<string> {
  const read = (part: string): Promise<RealRuns[]> =>
    Promise.all(STEADY_CASES.map((name) => readSteadyRuns(folder, part, name)));
  const heldOut = await read('held-out');
  const { policies: errors, overheads } = await calibrate(await read('training'), heldOut);
  const rows = await Promise.all(heldOut.map((real) => rowsOf(real, errors)));
  const head = ['Case', 'Policy', 'Added delay', 'Against stock', 'p99', 'Failed', 'Cold starts'];
  return [
    table([...head, 'Simulated delay', 'Simulated cold starts'], rows.flat()),
    notesOn(heldOut, overheads).join('\n'),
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
