import { existsSync } from 'node:fs';
import { OutputFile } from '../../adapters/files/output-file';
import { reserveOutputs } from '../../adapters/files/output-paths';
import { modelPathOf } from '../../adapters/policies/resolve-policy';
import { InputError } from '../../lib/input-error';
import { scenarioText } from '../../workloads/scenario-text';
import { readRealRuns, runsPath } from '../compare/real-runs-file';
import { calibrate, type Calibration } from './calibrate-simulator';

export interface CalibrationRequest {
  /** The folders of the runs to fit on. */
  readonly runs: readonly string[];
  /** The folders of the runs to check the fit on. */
  readonly check?: readonly string[];
  readonly out: string;
  readonly overwrite?: boolean;
}

export interface CalibrationReport extends Omit<Calibration, 'scenario'> {
  /** The path of the calibrated scenario. */
  readonly scenario: string;
}

/** Calibrates the simulator on folders that `compare` wrote, and writes the calibrated scenario. */
export async function calibrateFolders(request: CalibrationRequest): Promise<CalibrationReport> {
  const [fittedPaths, checkedPaths] = [request.runs.map(runsPath), request.check?.map(runsPath)];
  const seen = checkedPaths?.find((path) => fittedPaths.includes(path));
  if (seen) throw new InputError(`${seen} is fitted on, so it cannot be the check too`);
  const comparisons = await Promise.all(request.runs.map(readRealRuns));
  const checks = request.check && (await Promise.all(request.check.map(readRealRuns)));
  const models = [...comparisons, ...(checks ?? [])].flatMap(({ policies }) =>
    policies.map(({ name }) => modelPathOf(name)),
  );
  reserveOutputs([...fittedPaths, ...(checkedPaths ?? []), ...models], [request.out]);
  if (existsSync(request.out) && !request.overwrite) {
    throw new InputError(`${request.out} exists; choose another --out, or add --overwrite`);
  }
  const { scenario, ...calibration } = await calibrate(comparisons, checks);
  const file = new OutputFile(request.out);
  file.write(scenarioText(scenario));
  file.close();
  return { ...calibration, scenario: file.path };
}
