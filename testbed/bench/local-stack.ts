import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { freePort, LOOPBACK } from '../../adapters/free-ports';
import { InputError } from '../../core/input-error';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** Runs `work` beside a throw-away Redis and an agent, each in a process of its own. */
export async function withLocalStack<Result>(
  agentArguments: readonly string[],
  policy: string,
  work: (redisUrl: string) => Promise<Result>,
): Promise<Result> {
  const children: ChildProcess[] = [];
  // Neither has anything to save.
  const killChildren = (): void => children.forEach((child) => child.kill('SIGKILL'));
  const onSignal = (): void => {
    killChildren();
    process.exit(1);
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    const port = await freePort();
    const redisUrl = `redis://${LOOPBACK}:${port}`;
    const redisArguments = ['--bind', LOOPBACK, '--port', `${port}`, '--save', ''];
    const redis = spawn('redis-server', [...redisArguments, '--dbfilename', `${port}-unused.rdb`], {
      cwd: tmpdir(),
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
      WHISKRANK_POLICY: policy,
      WHISKRANK_HTTP_PORT: '0',
      WHISKRANK_LOG_LEVEL: 'error',
    };
    children.push(spawn(process.execPath, agentArguments, { env, stdio: ['ignore', 2, 2] }));
    return await work(redisUrl);
  } finally {
    killChildren();
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}
