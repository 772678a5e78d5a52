import { Argument, Command, InvalidArgumentError } from 'commander';
import { MAX_INVOKER_ID } from '../../core/protocol/controller-messages';
import { integerBetween, jsonOption } from '../options';

const WHERE = '\nWHISKRANK_REDIS_URL and WHISKRANK_REDIS_PREFIX say where.';
const seconds = integerBetween(0, 86_400);

export function drainCommand(): Command {
  return new Command('drain')
    .description('take an invoker out of service, and wait until it is safe to stop')
    .addArgument(invokerArgument('[id]', "the invoker's; without it, list the drains"))
    .option('--warm-seconds <n>', 'the longest wait to warm its actions elsewhere', seconds, 60)
    .option('--timeout-seconds <n>', 'the longest wait for its calls to end', seconds, 600)
    .option('--longest-call-seconds <n>', 'the longest time limit of any action', seconds, 300)
    .option(
      '--despite <a,b>',
      'go on though no other invoker takes these calls: managed, blackbox, large or tag:NAME',
      roleList,
    )
    .addOption(jsonOption())
    .addHelpText('after', WHERE)
    .action(runDrain);
}

export function undrainCommand(): Command {
  return new Command('undrain')
    .description('wait until a drained invoker is ready, and bring it back gently')
    .addArgument(invokerArgument('<id>', "the invoker's"))
    .option('--over-seconds <n>', 'the time over which its calls come back', seconds, 60)
    .option('--timeout-seconds <n>', 'the longest wait for it to be ready', seconds, 300)
    .option('--kafka-session-seconds <n>', "the invokers' session timeout in Kafka", seconds, 30)
    .option('--now', 'end the drain at once, as for an invoker that is gone for good')
    .addOption(jsonOption())
    .addHelpText('after', WHERE)
    .action(runUndrain);
}

function roleList(text: string): string[] {
  const roles = text.split(',').map((role) => role.trim());
  if (roles.every((role) => /^(managed|blackbox|large|tag:.+)$/.test(role))) return roles;
  throw new InvalidArgumentError(
    'Expected managed, blackbox, large or tag:NAME, separated by commas.',
  );
}

function invokerArgument(name: string, description: string): Argument {
  return new Argument(name, description).argParser(integerBetween(0, MAX_INVOKER_ID));
}

async function runDrain(
  id: number | undefined,
  options: {
    warmSeconds: number;
    longestCallSeconds: number;
    timeoutSeconds: number;
    despite?: string[];
    json?: boolean;
  },
): Promise<void> {
  const { withRedis } = await import('../../adapters/redis/with-redis.js');
  if (id === undefined) {
    const { listDrains } = await import('../../operations/drain/list-drains.js');
    const invokers = await withRedis(listDrains);
    const lines = invokers.map(
      (one) =>
        `Invoker ${one.id}: ${one.phase}; calls in flight: ${one.callsInFlight ?? 'unknown'}`,
    );
    return print(options, { invokers }, lines.join('\n') || 'No invoker is drained.');
  }
  const { drainInvoker } = await import('../../operations/drain/drain-invoker.js');
  await withRedis((redis, keys) =>
    drainInvoker(redis, keys, id, {
      warmMs: 1000 * options.warmSeconds,
      timeoutMs: 1000 * options.timeoutSeconds,
      longestCallMs: 1000 * options.longestCallSeconds,
      despite: options.despite ?? [],
      tell: console.error,
    }),
  );
  const text = `Invoker ${id} is safe to stop. \`whiskrank undrain ${id}\` brings it back.`;
  print(options, { id, phase: 'drained' }, text);
}

async function runUndrain(
  id: number,
  options: {
    overSeconds: number;
    timeoutSeconds: number;
    kafkaSessionSeconds: number;
    now?: boolean;
    json?: boolean;
  },
): Promise<void> {
  const { withRedis } = await import('../../adapters/redis/with-redis.js');
  const { undrainInvoker } = await import('../../operations/drain/undrain-invoker.js');
  const phase = await withRedis((redis, keys) =>
    undrainInvoker(redis, keys, id, {
      overMs: 1000 * options.overSeconds,
      timeoutMs: 1000 * options.timeoutSeconds,
      kafkaSessionMs: 1000 * options.kafkaSessionSeconds,
      now: options.now ?? false,
      tell: console.error,
    }),
  );
  const state = phase === 'returning' ? 'is returning, and takes calls again' : 'is not drained';
  print(options, { id, phase }, `Invoker ${id} ${state}.`);
}

function print({ json }: { json?: boolean }, result: object, text: string): void {
  console.log(json ? JSON.stringify({ v: 1, ...result }) : text);
}
