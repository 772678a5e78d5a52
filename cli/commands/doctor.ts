import { Command } from 'commander';
import { printable } from '../../lib/printable';
import type { Finding } from '../../operations/doctor/facts';
import { jsonOption } from '../options';

interface DoctorOptions {
  controller?: string;
  controllerLog?: string;
  json?: boolean;
}

export function doctorCommand(): Command {
  return new Command('doctor')
    .description('name what is wrong in an installation, and how to mend it')
    .option(
      '--controller <url>',
      "the controller's address (default: WHISKRANK_OPENWHISK_URL, or wsk's properties)",
    )
    .option('--controller-log <file>', "look for start-up errors in a controller's log; - is stdin")
    .addOption(jsonOption())
    .addHelpText(
      'after',
      `
Variables:
  WHISKRANK_REDIS_URL, WHISKRANK_REDIS_PREFIX, WHISKRANK_REDIS_CA_FILE  (as for the agent)
  WHISKRANK_COUCHDB_URL and its login  (as for replay; without it CouchDB is not checked)`,
    )
    .action(runDoctor);
}

async function runDoctor(options: DoctorOptions): Promise<void> {
  const { gatherFacts } = await import('../../operations/doctor/gather.js');
  const { judge } = await import('../../operations/doctor/judge.js');

  const findings = judge(await gatherFacts(options));
  const problems = findings.filter(({ level }) => level === 'problem').length;
  if (options.json) {
    console.log(JSON.stringify({ v: 1, problems, findings }));
  } else {
    const total = `${problems || 'No'} ${problems === 1 ? 'problem' : 'problems'} found.`;
    console.log([...findings.map(formatFinding), total].join('\n\n'));
  }
  if (problems > 0) process.exitCode = 1;
}

function formatFinding({ level, code, message, remedy }: Finding): string {
  return `${level} [${code}]: ${printable(message)}\n  ${remedy}`;
}
