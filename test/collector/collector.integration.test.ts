import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Redis } from 'ioredis';
import { hostSampleSchema } from '../../core/protocol/host-sample';
import { CLI_ARGUMENTS } from '../support/cli';
import { startRedis } from '../support/servers/redis';

const PASSWORD = 'not-for-the-log';
const deadline = () => ({ signal: AbortSignal.timeout(20_000) });

async function nextSample(url: string) {
  const subscriber = new Redis(url);
  try {
    await subscriber.subscribe('lab:samples');
    const [, text] = await once(subscriber, 'message', deadline());
    return hostSampleSchema.parse(JSON.parse(text));
  } finally {
    subscriber.disconnect();
  }
}

it('publishes samples, counts those that an outage drops, and ends on SIGTERM', async () => {
  let server = await startRedis({ password: PASSWORD });
  const collector = spawn(process.execPath, [...CLI_ARGUMENTS, 'collector'], {
    env: {
      WHISKRANK_REDIS_URL: server.url,
      WHISKRANK_REDIS_PREFIX: 'lab',
      WHISKRANK_INVOKER_ID: '7',
      WHISKRANK_SAMPLE_INTERVAL_MS: '250',
    },
  });
  let log = '';
  collector.stderr.on('data', (chunk) => (log += chunk));
  try {
    expect((await nextSample(server.url)).invoker).toBe(7);

    const beforeOutage = log.length;
    await server.stop();
    while (!log.includes('dropping samples', beforeOutage)) {
      await once(collector.stderr, 'data', deadline());
    }
    server = await startRedis({ port: server.port, password: PASSWORD });
    expect((await nextSample(server.url)).invoker).toBe(7);

    collector.kill('SIGTERM');
    expect(await once(collector, 'close', deadline())).toEqual([0, null]);
    expect(JSON.parse(log.trim().split('\n').at(-1)!).dropped).toBeGreaterThan(0);
    expect(log).not.toContain(PASSWORD);
  } finally {
    collector.kill('SIGKILL');
    await server.stop();
  }
});
