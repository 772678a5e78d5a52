#!/usr/bin/env node
import { Command } from 'commander';
import { failIfStdoutFails } from '../../adapters/process/stdout';
import { InputError } from '../../lib/input-error';
import { readCredentials, type Credentials } from './credentials';
import { Engine } from './engine';
import { namingFailure } from './failure-name';
import { runHost } from './host';
import { replayVariables, watchCluster, wskLine } from './ready';
import { restartReady } from './recheck';
import { replicaNumber } from './replica';
import { CREDENTIALS_FOLDER, readTestbedSettings, type TestbedSettings } from './settings';
import { prepareStores } from './stores';

const settings = (): TestbedSettings => readTestbedSettings(process.env);
const credentials = (): Credentials => readCredentials(CREDENTIALS_FOLDER);
// It does not check the settings, so that a bad one is named like any other failure.
const projectEngine = (): Engine => new Engine(process.env.WHISKRANK_PROJECT ?? '');

function untilStopped(): AbortSignal {
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());
  return stop.signal;
}

function addService(
  name: string,
  run: (engine: Engine, signal: AbortSignal) => Promise<void>,
): void {
  program.command(name, { hidden: true }).action(() => {
    const engine = projectEngine();
    const signal = untilStopped();
    return namingFailure(engine, () => run(engine, signal));
  });
}

failIfStdoutFails();

const program = new Command('testbed').description("runs inside docker-compose.yml's containers");
program
  .command('wsk')
  .description('print the command that points wsk at this testbed')
  .action(() => console.log(wskLine(settings(), credentials())));
program
  .command('env')
  .description('print the variables that point `whiskrank replay` at this testbed')
  .action(() => console.log(replayVariables(settings(), credentials())));
addService('host', (_engine, signal) => runHost(settings(), signal));
addService('database', (engine, signal) => prepareStores(engine, credentials(), signal));
addService('ready', (engine, signal) => watchCluster(engine, settings(), credentials(), signal));
program.command('recheck', { hidden: true }).action(() => restartReady(projectEngine()));
program.command('replica', { hidden: true }).action(async () => {
  console.log(String(await replicaNumber()));
});

program.parseAsync().catch((error: unknown) => {
  console.error(error instanceof InputError ? `error: ${error.message}` : error);
  process.exit(1);
});
