import { join } from 'node:path';
import { STOCK } from '../../core/registry/openwhisk-schedulers';
import { compareRealRuns, type RealRuns } from '../../evaluation/real-comparison';
import { calibrate, type Calibration } from '../../live/calibrate/calibrate-simulator';
import { readRealRuns } from '../../live/compare/real-runs-file';
import { code, delayDifference, milliseconds, percent, share, table } from './markdown';
import { notesOn } from './real';

export const STEADY_CASES = ['tight', 'roomy'];

/** From the folders of `compare`. Only those under steady/training are calibrated on. */
export async function steadyTable(folder: string): Promise<string> {
  const read = (part: string): Promise<RealRuns[]> =>
    Promise.all(STEADY_CASES.map((name) => readRealRuns(join(folder, 'steady', part, name))));
  const heldOut = await read('held-out');
  const calibration = await calibrate(await read('training'), heldOut);
  const rows = await Promise.all(heldOut.map((real) => rowsOf(real, calibration)));
  const head = ['Case', 'Policy', 'Added delay', 'Against stock', 'p99', 'Failed', 'Cold starts'];
  return [
    table([...head, 'Simulated delay', 'Simulated cold starts'], rows.flat()),
    notesOn(heldOut, calibration.overheads).join('\n'),
  ].join('\n\n');
}

async function rowsOf(real: RealRuns, calibration: Calibration): Promise<string[][]> {
  const { name } = real.scenario;
  const { policies } = await compareRealRuns(real, { reference: STOCK });
  return policies.map((row, index) => {
    const simulated = calibration.policies.find(
      ({ scenario, policy }) => scenario === name && policy === row.policy,
    )!;
    return [
      index === 0 ? `${code(name.replace('testbed-', ''))}, ${row.calls} calls` : '',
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
