import { pollUntil } from '../../adapters/process/pause';
import { InputError, messageOf } from '../../lib/input-error';
import { DEFAULT_REDIS_PREFIX } from '../../core/protocol/redis-keys';
import { sum } from '../../lib/statistics';
import type { Scenario } from '../../workloads/scenario';
import { CPU_SUMMARY_FILE } from '../testbed-services/settings';
import { readClusterSettings } from '../../adapters/openwhisk/settings';
import { ComposeStock } from './compose-stock';
import { containersOf, docker, publishedAddress } from './docker-client';
import { sweep, type InvokerShape } from './sweep';
import type { Testbed } from './testbed';

/** An invoker's containers can exceed its memory, and one sweep then does not evict them all. */
const SWEEPS = 6;
/**
 * The wait after the first sweep. Each further sweep waits longer, in case the removals are just
 * slow.
 */
const REMOVAL_WAIT_MS = 1500;
/** OpenWhisk's default limit on an action's memory. */
const DEFAULT_MAX_ACTION_MB = 512;

/** The running project of docker-compose.yml. No address or key comes from anywhere else. */
export async function composeTestbed(scenario: Scenario): Promise<Testbed> {
  const inReady = (...command: string[]): Promise<string> =>
    docker('compose', 'exec', '-T', 'ready', ...command);
  const exports = await inReady('testbed', 'env').catch((error: unknown) => {
    throw new InputError(
      `--compose: run \`docker compose up -d --wait\` in this folder first (${messageOf(error)})`,
    );
  });
  const variables = [...exports.matchAll(/^export (\w+)=(.*)$/gm)].map((match) => match.slice(1));
  const project = await inReady('sh', '-c', 'echo "$WHISKRANK_PROJECT"');
  const memories = await inReady('printenv', 'WHISKRANK_INVOKER_MEMORY_MB');
  const invokers = await shapeOf(scenario, memories.split(';').map(Number));
  const stock = new ComposeStock(project, invokers.count, await publishedAddress('kafka', 9094));
  const leftOver = (): Promise<string> =>
    docker('ps', '--all', '--quiet', '--filter', `label=whiskrank.actions=${project}`);

  const cpu = await inReady('cat', CPU_SUMMARY_FILE);
  return {
    description: `${invokers.count} invokers of ${invokers.memoryMb} MB on one host. ${cpu}`,
    cluster: await readClusterSettings(Object.fromEntries(variables)),
    redis: {
      WHISKRANK_REDIS_URL: `redis://${await publishedAddress('redis', 6379)}`,
      WHISKRANK_REDIS_PREFIX: DEFAULT_REDIS_PREFIX,
    },
    stock,
    async reset(cluster) {
      for (let sweeps = 1; sweeps <= SWEEPS; sweeps++) {
        await sweep(cluster, invokers);
        if ((await pollUntil(leftOver, (ids) => ids === '', sweeps * REMOVAL_WAIT_MS)) === '')
          return;
      }
      throw new InputError('the invokers still have containers');
    },
    async recover() {
      await stock.remove();
      await docker('compose', 'start');
      await docker('restart', ...(await containersOf('invoker')));
    },
    tidyUp: () => stock.remove(),
  };
}

/**
 * Reads the testbed's invokers, and throws unless they match the scenario's. Otherwise `calibrate`
 * would fit the simulator to the wrong cluster.
 */
async function shapeOf({ name, invokers }: Scenario, memoriesMb: number[]): Promise<InvokerShape> {
  const memoryMb = memoriesMb[0]!;
  if (memoriesMb.some((other) => other !== memoryMb)) {
    throw new InputError('--compose: the invokers must have one WHISKRANK_INVOKER_MEMORY_MB');
  }
  const ids = await containersOf('invoker');
  const settings = await docker('inspect', '--format', '{{.Config.Env}}', ids[0]!);
  const count = sum(invokers.map((group) => group.count));
  if (count !== ids.length || invokers.some((group) => group.memoryMb !== memoryMb)) {
    throw new InputError(
      `the testbed has ${ids.length} invokers of ${memoryMb} MB, and the scenario "${name}" must ` +
        'have the same; change it, or WHISKRANK_INVOKERS and WHISKRANK_INVOKER_MEMORY_MB',
    );
  }
  const maxActionMb = Number(
    /whisk_memory_max=(\d+)m/.exec(settings)?.[1] ?? DEFAULT_MAX_ACTION_MB,
  );
  return { count: ids.length, memoryMb, maxActionMb };
}
