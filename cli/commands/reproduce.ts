import { Command, InvalidArgumentError, Option } from 'commander';
import { PAPER_SCHEDULE } from '../../training/reproduction/published';
import type { ReproductionRequest } from '../../training/reproduction/reproduce';
import { MIN_EPISODES_PER_WORKLOAD } from '../../training/reproduction/schedule';
import { integerBetween, jsonOption, seedOption } from '../options';

const MAX_EPISODES = 1_000_000;
const MAX_REPEATS = 10_000;

interface ReproduceOptions extends ReproductionRequest {
  readonly json?: boolean;
}

export function reproduceCommand(): Command {
  return new Command('reproduce')
    .description("repeat the FaaSRank paper's experiments in the simulator, and compare the tables")
    .addOption(
      new Option(
        '--trace <file>',
        "an Azure Functions trace, or a folder of them (default: download Microsoft's)",
      ).conflicts(['mirror', 'cache']),
    )
    .option('--mirror <url>', "another address of Microsoft's 2019 archive", parseUrl)
    .option('--cache <dir>', 'where the download is kept (default: ~/.cache/whiskrank)')
    .option(
      '--episodes <n>',
      'episodes of each single-workload training; the multi-workload one gets half',
      integerBetween(MIN_EPISODES_PER_WORKLOAD, MAX_EPISODES),
      PAPER_SCHEDULE.singleEpisodes,
    )
    .option(
      '--repeats <n>',
      'runs of each scheduler on each workload',
      integerBetween(1, MAX_REPEATS),
      PAPER_SCHEDULE.repeats,
    )
    .addOption(seedOption())
    .addOption(jsonOption())
    .action(runReproduction);
}

function parseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new InvalidArgumentError('Expected an http or https URL with no user name or password.');
}

async function runReproduction(options: ReproduceOptions): Promise<void> {
  const startedMs = performance.now();
  const { reproduce } = await import('../../training/reproduction/reproduce.js');
  const { formatReproduction } = await import('../print/reproduction.js');
  const report = await reproduce(options);
  const seconds = (performance.now() - startedMs) / 1000;
  console.log(options.json ? JSON.stringify({ ...report, seconds }) : formatReproduction(report));
}
