import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort, LOOPBACK } from '../../adapters/network/free-ports';
import type { RedisAddress } from '../../adapters/redis/redis';
import { InputError } from '../../lib/input-error';
import { BenchBroker } from './bench-broker';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
export const LOG_MAX_MB = 256;

export interface LocalStack {
  readonly address: RedisAddress;
  readonly broker: BenchBroker;
  /** Of the agent's trajectory log. */
  readonly logFolder: string;
}

/** Runs `work` beside a throw-away Redis and an agent, each in a process of its own, and a broker. */
export async function withLocalStack<Result>(
  agentArguments: readonly string[],
  policy: string,
  work: (stack: LocalStack) => Promise<Result>,
): Promise<Result> {
  const broker = await BenchBroker.start();
  const children: ChildProcess[] = [];
  const logFolder = mkdtempSync(join(tmpdir(), 'whiskrank-bench-'));
  const cleanUp = (): void => {
    broker.close();
    // Neither process has anything to save, so both are killed outright.
    for (const child of children) child.kill('SIGKILL');
    rmSync(logFolder, { recursive: true, force: true, maxRetries: 3 });
  };
  const onSignal = (): void => {
    cleanUp();
    process.exit(1);
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    const port = await freePort();
    const redisUrl = `redis://${LOOPBACK}:${port}`;
    const redisArguments = ['--bind', LOOPBACK, '--port', `${port}`, '--save', ''];
    const redis = spawn('redis-server', redisArguments, {
      cwd: logFolder,
      stdio: 'ignore',
    });
    children.push(redis);
    await once(redis, 'spawn').catch(() => {
      throw new InputError('redis-server is not on PATH; install Redis, or give --redis-url');
    });
    const inherited = Object.entries(process.env).filter(([name]) => !/^WHISKRANK_/.test(name));
    const env = {
      ...Object.fromEntries(inherited),
      WHISKRANK_REDIS_URL: redisUrl,
      WHISKRANK_KAFKA_BROKERS: broker.address,
      WHISKRANK_POLICY: policy,
      WHISKRANK_TRAJECTORY_DIR: logFolder,
      WHISKRANK_TRAJECTORY_MAX_MB: `${LOG_MAX_MB}`,
      WHISKRANK_HTTP_PORT: '0',
      WHISKRANK_LOG_LEVEL: 'error',
    };
    children.push(spawn(process.execPath, agentArguments, { env, stdio: ['ignore', 2, 2] }));
    return await work({ address: { WHISKRANK_REDIS_URL: redisUrl }, broker, logFolder });
  } finally {
    cleanUp();
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}
