import { readClusterSettings } from '../../adapters/openwhisk/settings';
import { DEFAULT_REDIS_PREFIX } from '../../core/protocol/redis-keys';
import { InputError, messageOf } from '../../lib/input-error';
import type { Scenario } from '../../workloads/scenario';
import {
  CPU_SUMMARY_FILE,
  readTestbedSettings,
  type TestbedSettings,
} from '../testbed-services/settings';
import { ComposeCluster } from './compose-cluster';
import { ComposeFpc } from './compose-fpc';
import { ComposeStock } from './compose-stock';
import { containersOf, docker, publishedAddress } from './docker-client';
import { checkShape, describeShape, type InvokerShape } from './invoker-shape';
import { sweep } from './sweep';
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
  const settings = readTestbedSettings(variablesIn(await inReady('printenv')));
  const project = settings.WHISKRANK_PROJECT;
  const invokers = await shapeOf(settings);
  checkShape(scenario, invokers);
  const kafkaBroker = await publishedAddress('kafka', 9094);
  const classic = new ComposeCluster(project, 'classic', invokers);
  const fpcCluster = new ComposeCluster(project, 'fpc', invokers);
  const stock = new ComposeStock(project, invokers.count, kafkaBroker);
  const fpc = new ComposeFpc(fpcCluster, classic, kafkaBroker);

  const cpu = await inReady('cat', CPU_SUMMARY_FILE);
  return {
    description: `${describeShape(invokers)} on one host. ${cpu}`,
    cluster: await readClusterSettings(variablesIn(exports)),
    redis: {
      WHISKRANK_REDIS_URL: `redis://${await publishedAddress('redis', 6379)}`,
      WHISKRANK_REDIS_PREFIX: DEFAULT_REDIS_PREFIX,
    },
    schedulers: { stock, fpc },
    async reset(cluster) {
      for (let sweeps = 1; sweeps <= SWEEPS; sweeps++) {
        await sweep(cluster, invokers);
        if (await classic.becomesEmpty(sweeps * REMOVAL_WAIT_MS)) return;
      }
      throw new InputError('the invokers still have containers');
    },
    async recover() {
      await fpcCluster.pause();
      // Docker cannot start a container that is paused.
      await classic.unpause();
      await stock.remove();
      await docker('stop', ...(await containersOf('invoker')));
      // This starts whatever has stopped, except FPC, and waits until it works.
      await docker('compose', 'start', 'gate');
    },
    async prepare() {
      await fpcCluster.pause();
      await classic.wake();
      await stock.remove();
    },
    async tidyUp() {
      await fpc.release();
      await classic.unpause();
      await stock.remove();
    },
  };
}

/** From lines of the form `NAME=VALUE` or `export NAME=VALUE`. */
function variablesIn(text: string): Record<string, string> {
  const lines = [...text.matchAll(/^(?:export )?(\w+)=(.*)$/gm)];
  return Object.fromEntries(lines.map((match) => match.slice(1)));
}

async function shapeOf(settings: TestbedSettings): Promise<InvokerShape> {
  const { WHISKRANK_INVOKER_MEMORY_MB: memoriesMb, WHISKRANK_STEM_CELLS: stemCells } = settings;
  const memoryMb = memoriesMb[0]!;
  if (memoriesMb.some((other) => other !== memoryMb)) {
    throw new InputError('--compose: the invokers must have one WHISKRANK_INVOKER_MEMORY_MB');
  }
  const ids = await containersOf('invoker');
  const variables = await docker('inspect', '--format', '{{.Config.Env}}', ids[0]!);
  const maxActionMb = Number(
    /whisk_memory_max=(\d+)m/.exec(variables)?.[1] ?? DEFAULT_MAX_ACTION_MB,
  );
  return { count: ids.length, memoryMb, maxActionMb, stemCells };
}
