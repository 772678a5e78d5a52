import { EventEmitter, once } from 'node:events';
import { Redis } from 'ioredis';
import { pino } from 'pino';
import { runCollector } from '../../collector/collector';
import { readCollectorConfig } from '../../collector/config';
import { hostSampleSchema } from '../../core/protocol/host-sample';
import { startRedis } from '../support/servers/redis';

const PASSWORD = 'not-for-the-log';
const WAIT_MS = 20_000;

async function nextSample(url: string) {
  const subscriber = new Redis(url);
  try {
    await subscriber.subscribe('lab:samples');
    const [, text] = await once(subscriber, 'message', { signal: AbortSignal.timeout(WAIT_MS) });
    return hostSampleSchema.parse(JSON.parse(text));
  } finally {
    subscriber.disconnect();
  }
}

it('publishes samples, counts those that an outage drops, and carries on after it', async () => {
  let server = await startRedis({ password: PASSWORD });
  const logged = new EventEmitter();
  let log = '';
  const write = (line: string) => {
    log += line;
    logged.emit(JSON.parse(line).msg);
  };
  const config = readCollectorConfig({
    WHISKRANK_REDIS_URL: server.url,
    WHISKRANK_REDIS_PREFIX: 'lab',
    WHISKRANK_INVOKER_ID: '7',
    WHISKRANK_SAMPLE_INTERVAL_MS: '250',
  });
  const stop = new AbortController();
  const running = runCollector(config, pino({}, { write }), stop.signal);
  try {
    expect((await nextSample(server.url)).invoker).toBe(7);

    const dropping = once(logged, 'dropping samples', { signal: AbortSignal.timeout(WAIT_MS) });
    await server.stop();
    await dropping;

    server = await startRedis({ port: server.port, password: PASSWORD });
    expect((await nextSample(server.url)).invoker).toBe(7);
  } finally {
    stop.abort();
    await running;
    await server.stop();
  }
  expect((await running).dropped).toBeGreaterThan(0);
  expect(log).not.toContain(PASSWORD);
});
