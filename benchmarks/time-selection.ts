import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, LOOPBACK } from '../adapters/network/free-ports';
import { createLogger } from '../adapters/process/logger';
import { pollUntil } from '../adapters/process/pause';
import type { RedisAddress } from '../adapters/redis/redis';
import { DEFAULT_REDIS_PREFIX, redisKeys } from '../core/protocol/redis-keys';
import { Random } from '../lib/random';
import { percentile } from '../lib/statistics';
import { SelectorClient } from '../selection/client/client';
import { withLocalStack } from '../live/bench/local-stack';
import { measureRoundTrip } from '../live/bench/round-trip';
import { aModel, keyOf, startModelController } from './support/servers/model-controller';

/**
 * Times a selection among 1,000 variants and among 2, and then `bench` with no selector, with an idle
 * one and with a flooded one, in turns. Run `npm run build` first.
 */
const ROUNDS = Number(process.argv[2] ?? 3);
const VARIANTS = 1000;
const SELECTIONS = { warmUp: 4000, timed: 3000 };
const PHASE_MS = 8000;
const CLI = 'dist/cli/main.js';
const AUTH = keyOf('guest');
/**
 * 128 connections, each asking again as soon as it is answered, for two minutes at most.
 * They stand for callers on other hosts, and so yield the CPU.
 */
const FLOOD = `
  require('os').setPriority(10);
  const [url, auth] = process.argv.slice(1);
  const ask = () => require('http').request(url, { method: 'POST', auth }, (reply) =>
    reply.resume().on('end', ask)).on('error', () => {}).end('{"task":"classify"}');
  for (let connection = 0; connection < 128; connection++) ask();
  setTimeout(process.exit, 120000);`;

async function withProcess<Result>(
  child: ChildProcess,
  work: () => Promise<Result>,
): Promise<Result> {
  const exited = once(child, 'exit');
  return work().finally(() => (child.kill('SIGKILL'), exited));
}

async function withSelector<Result>(
  variables: object,
  work: (url: string) => Promise<Result>,
): Promise<Result> {
  const port = await freePort();
  const url = `http://${LOOPBACK}:${port}`;
  const env = { ...variables, WHISKRANK_SELECTOR_PORT: `${port}`, WHISKRANK_LOG_LEVEL: 'error' };
  const child = spawn(process.execPath, [CLI, 'selector'], { env, stdio: 'inherit' });
  return withProcess(child, async () => {
    await pollUntil(() => fetch(`${url}/status`).catch(() => undefined), Boolean, 10_000);
    return work(url);
  });
}

/** Every variant is reported on first, so that each has figures to weigh. */
async function timeSelections(selectorUrl: string, namespace: string): Promise<void> {
  const client = new SelectorClient({ selectorUrl, auth: keyOf(namespace) });
  const random = new Random('selections');
  const timesMs: number[] = [];
  while (timesMs.length < SELECTIONS.warmUp + SELECTIONS.timed) {
    const startedMs = performance.now();
    const { selectionId } = await client.select({ task: 'classify', size: 1 + random.index(100) });
    timesMs.push(performance.now() - startedMs);
    const runMs = 50 + 100 * random.uniform();
    const confidence = 0.1 * random.uniform();
    await client.report({ selectionId, latencyMs: runMs + 5, runMs, cold: false, confidence });
  }
  const { variants } = await client.variants();
  const known = variants.filter(({ meanMs }) => meanMs).length;
  const [median, p99] = [0.5, 0.99].map((share) =>
    percentile(timesMs.slice(SELECTIONS.warmUp), share).toFixed(2),
  );
  console.log(
    `among ${variants.length} variants, ${known} known: median ${median} ms, p99 ${p99} ms`,
  );
}

async function bench(label: string, address: RedisAddress): Promise<void> {
  const session = { invokers: 10, functions: 10, keys: redisKeys(DEFAULT_REDIS_PREFIX), address };
  const logger = createLogger('bench', 'error');
  const result = await measureRoundTrip({ ...session, logger }, PHASE_MS);
  console.log(
    `${label}: median ${result.p50Ms.toFixed(2)} ms, p99 ${result.p99Ms.toFixed(2)} ms, ` +
      `${result.failed} failed, ${Math.round(result.decisionsPerSecond)} decisions a second`,
  );
}

async function main(): Promise<void> {
  const models = Array.from({ length: VARIANTS }, (_, at) => [`m${at}`, aModel(0.5 + at / 2000)]);
  const controller = await startModelController({
    guest: Object.fromEntries(models),
    few: Object.fromEntries(models.slice(0, 2)),
  });
  await withLocalStack([CLI, 'agent'], 'whiskrank', async ({ address }) => {
    const variables = { ...address, WHISKRANK_OPENWHISK_URL: controller.url };
    await sleep(3000);
    await withSelector({ ...variables, WHISKRANK_SELECTOR_RATE: '100000' }, async (url) => {
      await timeSelections(url, 'guest');
      await timeSelections(url, 'few');
    });
    for (let round = 0; round < ROUNDS; round++) {
      await bench('no selector', address);
      await withSelector(variables, async (url) => {
        await bench('idle selector', address);
        const flood = spawn(process.execPath, ['-e', FLOOD, `${url}/v1/select`, AUTH]);
        await withProcess(flood, () => bench('flooded selector', address));
        console.log(await (await fetch(`${url}/status`)).text());
      });
    }
  }).finally(() => controller.stop());
}

void main();
