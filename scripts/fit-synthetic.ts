/** Refits the synthetic generator: npx tsx scripts/fit-synthetic.ts TRAINING_TRACE */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { InputError, messageOf } from '../lib/input-error';
import { FITTED_SHAPE } from '../workloads/synthetic/figures';
import { fitFigures } from '../workloads/synthetic/fit';
import { readTrace } from '../workloads/traces/read-trace';

const FIGURES_PATH = join(__dirname, '..', 'workloads', 'synthetic', 'azure-2019.json');

async function main(tracePath: string | undefined): Promise<void> {
  if (!tracePath) throw new InputError('usage: fit-synthetic.ts TRAINING_TRACE');
  const { windows } = await readTrace(tracePath, FITTED_SHAPE);
  const style = { ...(await resolveConfig(FIGURES_PATH)), filepath: FIGURES_PATH };
  await writeFile(FIGURES_PATH, await format(JSON.stringify(fitFigures(windows)), style));
  console.log(`Fitted ${FIGURES_PATH} to ${windows.length} distinct windows.`);
}

main(process.argv[2]).catch((error: unknown) => {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
});
