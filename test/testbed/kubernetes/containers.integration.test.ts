import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Redis } from 'ioredis';
import { freePort, freePorts, LOOPBACK } from '../../../adapters/network/free-ports';
import { DEFAULT_REDIS_PREFIX, redisKeys } from '../../../core/protocol/redis-keys';
import { REPOSITORY, scratchFolder } from '../../support/cli';
import { eventually } from '../../../benchmarks/support/eventually';
import {
  startServer,
  type ServerProcess,
} from '../../../benchmarks/support/servers/server-process';
import { serveListings } from './listing-server';
import { ownContainer, variablesOf } from './manifests';

const PASSWORD = '5ec2e70f5ec2e70f';
const folder = scratchFolder();
writeFileSync(join(folder, 'whiskrank'), '#!/bin/sh\nexec node cli/main.ts "$@"\n', {
  mode: 0o755,
});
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

/** Runs a container's command from the source, with `whiskrank` on its PATH as in the image. */
function start([command, ...args]: string[], variables: NodeJS.ProcessEnv) {
  const fromSource = args.map((arg) => arg.replace(/^\/whiskrank\/dist\/(.*)\.js$/, '$1.ts'));
  const PATH = [folder, process.env.PATH].join(delimiter);
  const child = spawn(command!, fromSource, {
    cwd: REPOSITORY,
    env: { ...process.env, PATH, NODE_OPTIONS: '--import tsx', ...variables },
    stdio: 'ignore',
  });
  const exit = once(child, 'exit');
  return { exit, stop: () => (child.kill(), exit) };
}

test("both agents pass the manifest's probes", async () => {
  const container = ownContainer('agent.yaml', 'agent');
  const ports = await freePorts(2);
  const agents = ports.map((httpPort) =>
    start(container.command!, {
      ...variablesOf(container, { url }),
      WHISKRANK_KAFKA_BROKERS: '',
      WHISKRANK_HTTP_HOST: LOOPBACK,
      WHISKRANK_HTTP_PORT: `${httpPort}`,
    }),
  );
  const probes = ports.flatMap((httpPort) =>
    [container.livenessProbe!, container.readinessProbe!].map(
      ({ httpGet }) => `http://${LOOPBACK}:${httpPort}${httpGet.path}`,
    ),
  );
  try {
    await eventually(async () => {
      const responses = await Promise.all(probes.map((probe) => fetch(probe)));
      expect(responses.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
    }, 50_000);
  } finally {
    await Promise.all(agents.map((agent) => agent.stop()));
  }
});

test("the selector passes the manifest's probes without a controller, and ends on SIGTERM", async () => {
  const container = ownContainer('selector.yaml', 'selector');
  const [httpPort, unusedPort] = await freePorts(2);
  const selector = start(container.command!, {
    ...variablesOf(container, { url }),
    WHISKRANK_OPENWHISK_URL: `http://${LOOPBACK}:${unusedPort}`,
    WHISKRANK_SELECTOR_HOST: LOOPBACK,
    WHISKRANK_SELECTOR_PORT: `${httpPort}`,
  });
  try {
    for (const { httpGet } of [container.livenessProbe!, container.readinessProbe!]) {
      const probe = `http://${LOOPBACK}:${httpPort}${httpGet.path}`;
      await eventually(async () => expect((await fetch(probe)).status).toBe(200), 50_000);
    }
  } finally {
    await selector.stop();
  }
  expect(await selector.exit).toEqual([0, null]);
});

describe('the sidecar', () => {
  const container = ownContainer('invoker-patch.yaml', 'whiskrank-collector');
  let controller: Awaited<ReturnType<typeof serveListings>>;
  const startSidecar = (variables = {}) =>
    start(container.command!, {
      ...variablesOf(container, { url, 'metadata.name': 'ow-invoker-0' }),
      WHISKRANK_CONTROLLER_URL: controller.url,
      ...variables,
    });
  beforeAll(async () => {
    controller = await serveListings([
      { 'invoker0/ow-invoker-1': 'up', 'invoker7/ow-invoker-0': 'up' },
    ]);
  });
  afterAll(() => controller.stop());

  test("publishes samples under its invoker's id, and ends on SIGTERM", async () => {
    const listener = new Redis(url);
    const samples: unknown[] = [];
    listener.on('message', (_channel, text) => samples.push(JSON.parse(text)));
    await listener.subscribe(redisKeys(DEFAULT_REDIS_PREFIX).sampleChannel);
    const sidecar = startSidecar();
    try {
      await eventually(() => expect(samples[0]).toMatchObject({ invoker: 7 }), 50_000);
    } finally {
      listener.disconnect();
      await sidecar.stop();
    }
    expect(await sidecar.exit).toEqual([0, null]);
  });

  test('fails when its collector does', async () => {
    expect(await startSidecar({ WHISKRANK_SAMPLE_INTERVAL_MS: 'soon' }).exit).toEqual([1, null]);
  });
});
