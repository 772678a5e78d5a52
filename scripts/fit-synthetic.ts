/** Refits the synthetic generator: npx tsx scripts/fit-synthetic.ts TRAINING_TRACE */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { InputError, messageOf } from '../lib/input-error';
import { readServiceTrace } from '../workloads/service/read-service-trace';
import { MAX_FUNCTIONS } from '../workloads/scenario';
import { fitDays } from '../workloads/synthetic/fit-days';
import { DAY_MINUTES, FITTED_SHAPE } from '../workloads/synthetic/figures';
import { fitFigures } from '../workloads/synthetic/fit';
import { readTrace } from '../workloads/traces/read-trace';

const FOLDER = join(__dirname, '..', 'workloads', 'synthetic');

async function write(name: string, figures: object, fittedTo: string): Promise<void> {
  const filepath = join(FOLDER, name);
  const style = { ...(await resolveConfig(filepath)), filepath };
  await writeFile(filepath, await format(JSON.stringify(figures), style));
  console.log(`Fitted ${filepath} to ${fittedTo}.`);
}

async function main(tracePath: string | undefined): Promise<void> {
  if (!tracePath) throw new InputError('usage: fit-synthetic.ts TRAINING_TRACE');
  const trace = await readServiceTrace(
    tracePath,
    { functions: MAX_FUNCTIONS, seed: 1 },
    console.log,
  );
  if (trace.minutes !== DAY_MINUTES) throw new InputError(`${tracePath}: pass one whole day`);
  const days = trace.functions.map(({ series }) => series);
  await write('azure-2019-days.json', fitDays(days), `${days.length} distinct days`);
  const { windows } = await readTrace(tracePath, FITTED_SHAPE);
  await write('azure-2019.json', fitFigures(windows), `${windows.length} distinct windows`);
}

main(process.argv[2]).catch((error: unknown) => {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
});
