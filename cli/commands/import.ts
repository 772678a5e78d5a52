import { Command, InvalidArgumentError } from 'commander';
import type { CouchDbSettings } from '../../adapters/couchdb';
import { InputError } from '../../core/input-error';
import type { ImportRequest } from '../import-history';
import { integerBetween, jsonOption, numberBetween } from '../options';

interface ImportOptions extends ImportRequest {
  readonly couchdb?: string;
  readonly database?: string;
  readonly json?: boolean;
}

export function importCommand(): Command {
  return new Command('import')
    .description("turn an OpenWhisk's activation history into a trace, profiles and a scenario")
    .option('--couchdb <url>', 'default: WHISKRANK_COUCHDB_URL')
    .option('--database <name>', 'default: WHISKRANK_COUCHDB_DATABASE, or whisk_activations')
    .requiredOption('--out <dir>', 'the folder for the three files')
    .option('--overwrite', 'replace an import that is already in that folder')
    .option('--since <date>', 'leave out earlier calls; as in 2026-03-31, in UTC', parseDate)
    .option('--invokers <n>', 'how many there are (default: a guess)', integerBetween(1, 10_000))
    .option('--cores <n>', 'of each invoker', numberBetween(0.01, 1024), 4)
    .option(
      '--memory-mb <n>',
      "each invoker's user-memory (default: 2048)",
      integerBetween(128, 2 ** 24),
    )
    .option('--threads <n>', 'the cores that a running call keeps busy', numberBetween(0, 1024), 1)
    .addOption(jsonOption())
    .addHelpText('after', '\nThe login is WHISKRANK_COUCHDB_USER and WHISKRANK_COUCHDB_PASSWORD.')
    .action(runImport);
}

function parseDate(text: string): number {
  const dateMs = Date.parse(text);
  if (dateMs >= 0 && new Date(dateMs).toISOString().slice(0, 10) === text) return dateMs;
  throw new InvalidArgumentError('Expected a date such as 2026-03-31.');
}

async function runImport(options: ImportOptions): Promise<void> {
  const { describeLeftOut, importHistory } = await import('../import-history.js');
  const report = await importHistory(await couchDbOf(options), options);
  const { count, cores, memoryMb } = report.cluster;
  if (options.invokers === undefined) {
    console.error(
      `note: the records do not describe the cluster, so ${count} invokers of ${cores} cores and ` +
        `${memoryMb} MB are a guess; put the real ones in the scenario`,
    );
  }
  if (options.json) {
    console.log(JSON.stringify(report));
    return;
  }
  console.log(
    `Imported ${report.calls} calls of ${report.functions} functions; ${report.coldStarts} started cold`,
  );
  for (const line of describeLeftOut(report.leftOut)) console.log(`Left out: ${line}`);
  console.log(`Trace: ${report.trace}\nProfiles: ${report.profiles}\nScenario: ${report.scenario}`);
}

/** A login in the URL moves out of it, since messages quote the URL. */
async function couchDbOf({ couchdb, database }: ImportOptions): Promise<CouchDbSettings> {
  const { readCouchDbSettings } = await import('../../testbed/replay/settings.js');
  const variables = { ...process.env };
  if (database !== undefined) variables.WHISKRANK_COUCHDB_DATABASE = database;
  if (couchdb === undefined) return readCouchDbSettings(variables);
  try {
    const { protocol, origin, pathname, username, password } = new URL(couchdb);
    if (!/^https?:$/.test(protocol) || pathname.includes('@')) throw new Error('not an address');
    variables.WHISKRANK_COUCHDB_URL = origin + pathname;
    if (username !== '') variables.WHISKRANK_COUCHDB_USER = decodeURIComponent(username);
    if (password !== '') variables.WHISKRANK_COUCHDB_PASSWORD = decodeURIComponent(password);
  } catch {
    throw new InputError(
      '--couchdb: expected a URL such as http://127.0.0.1:5984; a login is best given in ' +
        'WHISKRANK_COUCHDB_USER and WHISKRANK_COUCHDB_PASSWORD',
    );
  }
  return readCouchDbSettings(variables);
}
