import { once } from 'node:events';
import { connect } from 'node:net';
import { Redis } from 'ioredis';
import { Kafka, logLevel } from 'kafkajs';
import { LOOPBACK } from '../../../adapters/network/free-ports';
import { startCouchDb } from '../../../benchmarks/support/servers/couchdb';
import { KAFKA_START_TIMEOUT_MS, startKafka } from './kafka';
import { startRedis } from './redis';
import {
  startServer,
  type ServerProcess,
} from '../../../benchmarks/support/servers/server-process';

const running: ServerProcess[] = [];
afterEach(() => Promise.all(running.splice(0).map((server) => server.stop())));

function stoppedLater<Server extends ServerProcess>(server: Server): Server {
  running.push(server);
  return server;
}

test('Redis takes a password, and comes back on the same port', async () => {
  const first = stoppedLater(await startRedis());
  await first.stop();
  await expect(once(connect(first.port, LOOPBACK), 'connect')).rejects.toThrow('ECONNREFUSED');

  const second = stoppedLater(await startRedis({ port: first.port, password: 'p@ss/word' }));
  const client = new Redis(second.url);
  const requirepass = await client.config('GET', 'requirepass').finally(() => client.disconnect());
  expect(JSON.stringify(requirepass)).toContain('p@ss/word');
});

test(
  'Kafka is ready for topics as soon as it has started',
  async () => {
    const { brokers } = stoppedLater(await startKafka());
    const admin = new Kafka({ brokers, logLevel: logLevel.NOTHING }).admin();
    await admin.connect();
    await admin.createTopics({ topics: [{ topic: 'events' }] });
    expect(await admin.listTopics().finally(() => admin.disconnect())).toEqual(['events']);
  },
  KAFKA_START_TIMEOUT_MS,
);

test('CouchDB asks for a login', async () => {
  const { url } = stoppedLater(await startCouchDb());
  expect((await fetch(`${url}/_all_dbs`, { method: 'HEAD' })).status).toBe(401);
});

test('a server that is not installed says how to install it', async () => {
  const starting = startServer({
    name: 'Absent',
    startTimeoutMs: 10_000,
    prepare: async (folder) => ({ command: `${folder}/absent`, args: [] }),
    isReady: async () => false,
  });
  await expect(starting).rejects.toThrow('install-test-servers.sh');
});
