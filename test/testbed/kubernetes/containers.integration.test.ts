import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Redis } from 'ioredis';
import { freePort, LOOPBACK } from '../../../adapters/free-ports';
import { DEFAULT_REDIS_PREFIX, redisKeys } from '../../../core/protocol/redis-keys';
import { REPOSITORY } from '../../support/cli';
import { eventually } from '../../support/eventually';
import { startServer, type ServerProcess } from '../../support/servers/server-process';
import { serveListings } from './listing-server';
import { ownContainer, variablesOf } from './manifests';

const PASSWORD = '5ec2e70f5ec2e70f';
let server: ServerProcess;
let port: number;
let url: string;

beforeAll(async () => {
  const container = ownContainer('redis.yaml', 'redis');
  const [command, ...args] = [...container.command!, ...container.args!];
  port = await freePort();
  url = `redis://:${PASSWORD}@${LOOPBACK}:${port}`;
  server = await startServer({
    name: 'Redis',
    startTimeoutMs: 15_000,
    prepare: async () => ({
      command: command!,
      // Redis would otherwise overwrite the command line that a test reads.
      args: [...args, '--bind', LOOPBACK, '--port', `${port}`, '--set-proc-title', 'no'],
      environment: variablesOf(container, { password: PASSWORD }),
    }),
    isReady: async (output) => output.includes('Ready to accept connections'),
  });
});
afterAll(() => server?.stop());

test("the manifest's Redis wants the password, hides it, and is capped", async () => {
  const stranger = new Redis(port, LOOPBACK, { protocol: 2, enableReadyCheck: false });
  const client = new Redis(url);
  try {
    await expect(stranger.get('key')).rejects.toThrow('NOAUTH');
    expect(await client.config('GET', 'maxmemory')).toEqual(['maxmemory', `${256 * 2 ** 20}`]);
    expect(await client.config('GET', 'save')).toEqual(['save', '']);
    const commandLine = readFileSync(`/proc/${server.pid}/cmdline`, 'utf8');
    expect(commandLine).toContain('noeviction');
    expect(commandLine).not.toContain(PASSWORD);
  } finally {
    stranger.disconnect();
    client.disconnect();
  }
});

test("the sidecar publishes samples under its invoker's id, and ends on SIGTERM", async () => {
  const controller = await serveListings([
    { 'invoker0/ow-invoker-1': 'up', 'invoker7/ow-invoker-0': 'up' },
  ]);
  const listener = new Redis(url);
  const samples: unknown[] = [];
  listener.on('message', (_channel, text) => samples.push(JSON.parse(text)));
  await listener.subscribe(redisKeys(DEFAULT_REDIS_PREFIX).sampleChannel);
  const container = ownContainer('invoker-patch.yaml', 'whiskrank-collector');
  const source = container.command![1]!.replace(/^\/whiskrank\/dist\/(.*)\.js$/, '$1.ts');
  const variables = variablesOf(container, { url, 'metadata.name': 'ow-invoker-0' });
  const sidecar = spawn(process.execPath, ['--import', 'tsx', source], {
    cwd: REPOSITORY,
    env: { ...process.env, ...variables, WHISKRANK_CONTROLLER_URL: controller.url },
    stdio: 'ignore',
  });
  const exit = once(sidecar, 'exit');
  try {
    await eventually(() => expect(samples[0]).toMatchObject({ invoker: 7 }), 50_000);
  } finally {
    sidecar.kill('SIGTERM');
    listener.disconnect();
    controller.stop();
  }
  expect(await exit).toEqual([0, null]);
});
