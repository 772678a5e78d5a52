#!/usr/bin/env node
import { Command } from 'commander';
import { failIfStdoutFails } from '../../adapters/process/stdout';
import { InputError } from '../../lib/input-error';
import { readCredentials, type Credentials } from './credentials';
import { initialiseDatabase } from './database';
import { runHost } from './host';
import { replayVariables, watchInvokers, wskLine } from './ready';
import { replicaNumber } from './replica';
import {
  COUCHDB_URL,
  CREDENTIALS_FOLDER,
  readTestbedSettings,
  type TestbedSettings,
} from './settings';

const settings = (): TestbedSettings => readTestbedSettings(process.env);
const credentials = (): Credentials => readCredentials(CREDENTIALS_FOLDER);

function untilStopped(): AbortSignal {
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());
  return stop.signal;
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
program.command('host', { hidden: true }).action(() => runHost(settings(), untilStopped()));
program
  .command('database', { hidden: true })
  .action(() => initialiseDatabase(COUCHDB_URL, credentials()));
program
  .command('ready', { hidden: true })
  .action(() => watchInvokers(settings(), credentials(), untilStopped()));
program.command('replica', { hidden: true }).action(async () => {
  console.log(String(await replicaNumber()));
});

program.parseAsync().catch((error: unknown) => {
  console.error(error instanceof InputError ? `error: ${error.message}` : error);
  process.exit(1);
});
