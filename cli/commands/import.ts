import { Command, InvalidArgumentError } from 'commander';
import type { CouchDbSettings } from '../../adapters/openwhisk/couchdb';
import { InputError } from '../../lib/input-error';
import { midnightMsOf, splitDateAndTime } from '../../workloads/traces/dates';
import type { ImportRequest } from '../../operations/import/import-history';
import { integerBetween, jsonOption, numberBetween } from '../options';

interface ImportOptions extends ImportRequest {
  readonly couchdb?: string;
  readonly database?: string;
  readonly json?: boolean;
}

export function importCommand(): Command {
  return new Command('import')
    .description("turn an OpenWhisk's activation history into a trace, profiles and a scenario")
    .argument('[file]', 'activation records as JSON or JSON Lines, in place of CouchDB')
    .option('--couchdb <url>', 'default: WHISKRANK_COUCHDB_URL')
    .option('--database <name>', 'default: WHISKRANK_COUCHDB_DATABASE, or whisk_activations')
    .requiredOption('--out <dir>', 'the folder for the three files')
    .option('--overwrite', 'replace an import that is already in that folder')
    .option(
      '--since <time>',
      'leave out earlier calls; as in 2026-03-31T14:30, in UTC',
      parseMoment,
    )
    .option('--until <time>', 'leave out calls from then on', parseMoment)
    .option('--invokers <n>', 'how many there are (default: a guess)', integerBetween(1, 10_000))
    .option('--cores <n>', 'of each invoker', numberBetween(0.01, 1024), 4)
    .option(
      '--memory-mb <n>',
      "each invoker's user-memory (default: 2048)",
      integerBetween(128, 2 ** 24),
    )
    .option(
      '--threads <n>',
      'the cores that every running call keeps busy (default: found for each function)',
      numberBetween(0, 1024),
    )
    .addOption(jsonOption())
    .addHelpText('after', '\nThe login is WHISKRANK_COUCHDB_USER and WHISKRANK_COUCHDB_PASSWORD.')
    .action(runImport);
}

/** A date stands for its midnight, and a time of day alone for that time today. */
export function parseMoment(text: string): number {
  const today = new Date().toISOString().slice(0, 10);
  const written = text.trim();
  const full = /^\d\d?:/.test(written) ? `${today} ${written}` : written;
  const { date, timeMs } = splitDateAndTime(full) ?? { date: full, timeMs: 0 };
  // With the year first, no date can be read in two ways.
  const momentMs = /^\d{4}\D/.test(date) ? midnightMsOf(date, 'day-first') + timeMs : NaN;
  if (momentMs >= 0) return momentMs;
  throw new InvalidArgumentError(
    'Expected a time such as 2026-03-31, "2026-03-31 14:30" or 2026-03-31T14:30+02:00.',
  );
}

async function runImport(file: string | undefined, options: ImportOptions): Promise<void> {
  const { since = 0, until = Infinity } = options;
  if (until <= since) throw new InputError('--until must be later than --since');
  if (file !== undefined && (options.couchdb ?? options.database) !== undefined) {
    throw new InputError('give either a file of records, or --couchdb and --database');
  }
  const { importHistory } = await import('../../operations/import/import-history.js');
  const { describeLeftOut } = await import('../../operations/import/read-history.js');
  const { DEFAULT_KEEPER } = await import('../../core/registry/keepers.js');
  const { DEFAULT_POLICY } = await import('../../core/registry/policies.js');
  const { printReplayCheck } = await import('../print/comparison.js');
  const report = await importHistory(file ?? (await couchDbOf(options)), options);
  const { count, cores, memoryMb } = report.cluster;
  if (options.invokers === undefined) {
    console.error(
      `note: the records do not describe the cluster, so ${count} invokers of ${cores} cores and ` +
        `${memoryMb} MB are a guess; import again with --invokers, --cores and --memory-mb`,
    );
  }
  if (report.clockOffsetMs !== 0) {
    console.error(
      `note: an invoker's clock is ${Math.abs(report.clockOffsetMs)} ms ` +
        `${report.clockOffsetMs > 0 ? 'ahead of' : 'behind'} the controller's; the waits are corrected`,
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
  printReplayCheck(report.replay);
  console.log(`Trace: ${report.trace}\nProfiles: ${report.profiles}\nScenario: ${report.scenario}`);
  if (report.replay.withheld) return;
  const quoted = `'${report.scenario.replaceAll("'", "'\\''")}'`;
  console.log(
    'To forecast the gain, and the memory that could be saved:\n' +
      `  whiskrank evaluate --scenario ${quoted} --policy hashing,${DEFAULT_POLICY},${DEFAULT_POLICY}+${DEFAULT_KEEPER} --match-memory`,
  );
}

/** A login is taken out of the URL, because error messages quote the URL. */
async function couchDbOf({ couchdb, database }: ImportOptions): Promise<CouchDbSettings> {
  const { readCouchDbSettings } = await import('../../adapters/openwhisk/settings.js');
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
