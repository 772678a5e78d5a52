import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { InputError } from '../../lib/input-error';
import { parseNamespace } from '../../core/openwhisk/action-name';
import { DEFAULT_WINDOW_MS, ROLLOUT_MODES, type Rollout } from '../../core/protocol/rollout';
import { integerBetween, jsonOption } from '../options';

interface RolloutOptions {
  namespaces?: string[];
  allNamespaces?: boolean;
  windowSeconds?: number;
  json?: boolean;
}

export function rolloutCommand(): Command {
  return new Command('rollout')
    .description('show or change which calls the policy places; "rollout off" is the off switch')
    .addArgument(new Argument('[mode]', 'without it, show the setting').choices(ROLLOUT_MODES))
    .option('--namespaces <a,b>', "only these callers' calls (default: as so far)", namespaceList)
    .addOption(new Option('--all-namespaces', "all callers' calls").conflicts('namespaces'))
    .option(
      '--window-seconds <n>',
      `the length of an experiment's windows (default: ${DEFAULT_WINDOW_MS / 1000})`,
      integerBetween(1, 86_400),
    )
    .addOption(jsonOption())
    .addHelpText('after', '\nWHISKRANK_REDIS_URL and WHISKRANK_REDIS_PREFIX say where.')
    .action(runRollout);
}

function namespaceList(text: string): string[] {
  const names = text.split(',').map(parseNamespace);
  if (names.every((name) => name !== undefined)) return [...new Set(names)];
  throw new InvalidArgumentError('Expected names of namespaces, separated by commas.');
}

async function runRollout(
  mode: Rollout['mode'] | undefined,
  options: RolloutOptions,
): Promise<void> {
  const { withRedis } = await import('../../adapters/redis/with-redis.js');
  const { applyRollout, resolveNamespaces, showRollout } =
    await import('../../operations/rollout/run-rollout.js');
  const { formatRollout } = await import('../print/rollout.js');
  const named = options.namespaces && (await resolveNamespaces(options.namespaces));
  const namespaces = options.allNamespaces ? null : named;
  const windowMs = options.windowSeconds && options.windowSeconds * 1000;
  if (windowMs && mode !== 'experiment') {
    throw new InputError('--window-seconds goes with the mode "experiment"');
  }
  if (namespaces !== undefined && !mode) {
    throw new InputError(`to change the namespaces, give a mode: ${ROLLOUT_MODES.join(', ')}`);
  }
  const state = await withRedis((redis, keys) =>
    mode ? applyRollout(redis, keys, { mode, namespaces, windowMs }) : showRollout(redis, keys),
  );
  console.log(options.json ? JSON.stringify({ v: 1, ...state }) : formatRollout(state));
  if (state.problem) {
    console.error(`error: ${state.problem}`);
    process.exitCode = 1;
  }
}
