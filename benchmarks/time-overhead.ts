import assert from 'node:assert/strict';
import { delimiter } from 'node:path';
import { Command } from 'commander';
import { OpenWhiskApi } from '../adapters/openwhisk/api';
import { integerBetween } from '../cli/options';
import { placements } from './support/testbed/observers';
import { MINUTE_MS } from './support/processes';
import { Testbed } from './support/testbed/testbed';
import { eventually } from './support/eventually';
import { alternate, formatPairs, medianMs, warmUp, type Pair, type Sides } from './overhead/blocks';
import { Caller, NO_OP, NO_OP_NAME } from './overhead/caller';

/** Prints what the plugin adds to a warm no-op call on real OpenWhisk; see docs/results.md. */
const options = new Command('time-overhead')
  .option('--rounds <n>', 'each with new controllers, in changed roles', integerBetween(1, 10), 2)
  .option('--warm-up-calls <n>', 'the least for each controller', integerBetween(1, 50_000), 1500)
  .option('--pairs <n>', 'of blocks in each round', integerBetween(2, 200), 40)
  .option('--block-calls <n>', 'the calls in a block', integerBetween(1, 100), 20)
  .option('--java-opts <text>', "of the controllers and the invoker (default: the testbed's)")
  .option('--log-level <name>', "OpenWhisk's (default: the testbed's)")
  .option(
    '--breakdown',
    'also time round-robin, which is asked about every call, and the off switch',
  )
  .parse()
  .opts<{
    rounds: number;
    warmUpCalls: number;
    pairs: number;
    blockCalls: number;
    javaOpts?: string;
    logLevel?: string;
    breakdown?: boolean;
  }>();

const BLOCKS_ALONE = 8;
const BREAKDOWN_TURNS = 4;

async function main(): Promise<void> {
  const testbed = await Testbed.create({
    COMPOSE_PROJECT_NAME: 'whiskrank-overhead',
    COMPOSE_FILE: ['docker-compose.yml', 'benchmarks/overhead/two-controllers.yml'].join(delimiter),
    // Room for one container, which both controllers must share. A quota would add its pauses.
    WHISKRANK_INVOKERS: '1',
    WHISKRANK_INVOKER_MEMORY_MB: `${NO_OP.memoryMb}`,
    WHISKRANK_CPU: 'shared',
    WHISKRANK_JAVA_OPTS: options.javaOpts,
    WHISKRANK_OPENWHISK_LOG_LEVEL: options.logLevel,
  });
  try {
    await testbed.rebuild();
    const pairs: Pair[] = [];
    for (let round = 1; round <= options.rounds; round++) {
      pairs.push(...(await runRound(testbed, round)));
    }
    console.log(`All rounds: ${formatPairs(pairs)}`);
  } finally {
    await testbed.destroy();
  }
}

async function runRound(testbed: Testbed, round: number): Promise<Pair[]> {
  const isPluginFirst = round % 2 === 1;
  await testbed.up({
    WHISKRANK_BALANCER: isPluginFirst ? 'whiskrank' : 'stock',
    WHISKRANK_SECOND_BALANCER: isPluginFirst ? 'stock' : 'whiskrank',
  });
  const services: Sides<string> = isPluginFirst
    ? { plugin: 'controller', stock: 'second-controller' }
    : { plugin: 'second-controller', stock: 'controller' };
  const variables = await testbed.replayVariables();
  const auth = variables.WHISKRANK_OPENWHISK_AUTH!;
  const url = variables.WHISKRANK_OPENWHISK_URL!;
  if (round === 1) await new OpenWhiskApi({ url, auth }).putAction(NO_OP_NAME, NO_OP);
  const callers = {
    stock: new Caller(await urlOf(testbed, services.stock), auth),
    plugin: new Caller(await urlOf(testbed, services.plugin), auth),
  };

  console.log(`Round ${round}, with the plugin in ${services.plugin}`);
  const isLevel = await warmUp(callers, options.warmUpCalls, options.blockCalls);
  if (!isLevel) console.log('  warning: the medians did not level off');
  const pairs = await alternate(callers, options.pairs, options.blockCalls);
  console.log(`  ${formatPairs(pairs)}`);
  await checkPlacements(testbed, pairs);
  if (options.breakdown) await breakDown(testbed, callers);

  // WhiskRank's parts run during stock's blocks too. If that slowed stock, it would hide a cost.
  if (round === options.rounds) {
    await testbed.compose(['stop', services.plugin, 'agent', 'collector']);
    const aloneMs = medianMs(await callers.stock.block(BLOCKS_ALONE * options.blockCalls));
    console.log(`  stock with WhiskRank stopped: median ${aloneMs.toFixed(2)} ms`);
  }
  callers.stock.close();
  callers.plugin.close();
  return pairs;
}

/**
 * Splits up the overhead. Round-robin is asked about every call, and with the switch off each is
 * only reported. The settings take turns, so that the JVMs' warming
 * favours none.
 */
async function breakDown(testbed: Testbed, callers: Sides<Caller>): Promise<void> {
  const tell = (command: string): Promise<string> =>
    testbed.compose(['exec', '-T', 'agent', 'whiskrank', ...command.split(' ')]);
  const commands = ['swap round-robin', 'rollout off', 'swap whiskrank-hold'];
  const pairs = new Map(commands.map((command) => [command, [] as Pair[]]));
  for (let turn = 0; turn < BREAKDOWN_TURNS; turn++) {
    for (const [command, own] of pairs) {
      await tell(command);
      own.push(...(await alternate(callers, options.pairs / BREAKDOWN_TURNS, options.blockCalls)));
      if (command === 'rollout off') await tell('rollout on');
    }
  }
  for (const [command, own] of pairs) console.log(`  after "${command}": ${formatPairs(own)}`);
}

/** Returns the controller's URL once it reports the invoker as healthy. */
async function urlOf(testbed: Testbed, service: string): Promise<string> {
  const url = `http://${(await testbed.compose(['port', service, '8080'])).trim()}`;
  await eventually(async () => {
    const signal = AbortSignal.timeout(10_000);
    assert.equal(await (await fetch(`${url}/invokers/healthy/count`, { signal })).text(), '1');
  }, 5 * MINUTE_MS);
  return url;
}

async function checkPlacements(testbed: Testbed, pairs: readonly Pair[]): Promise<void> {
  const stock = pairs.flatMap((pair) => pair.stock);
  const plugin = pairs.flatMap((pair) => pair.plugin);
  const containers = new Set([...stock, ...plugin].map(({ container }) => container));
  assert.equal(containers.size, 1, 'the calls did not share one warm container');
  const placed = await eventually(async () => {
    const soFar = await placements(testbed);
    assert(soFar.has(plugin.at(-1)!.callId), 'the plugin did not report its last call');
    return soFar;
  });
  assert(!stock.some(({ callId }) => placed.has(callId)), "a plugin saw stock's calls");
  const byAgent = plugin.filter(({ callId }) => placed.get(callId)?.fallback === null);
  assert(byAgent.length > 0, 'the plugin was not in charge');
  const standing = byAgent.filter(({ callId }) => placed.get(callId)!.standing);
  console.log(
    `  the agent placed ${byAgent.length} of the plugin's ${plugin.length} calls, ` +
      `${standing.length} of them by a standing answer`,
  );
}

void main();
