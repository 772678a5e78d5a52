import { createHook } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { AclOperationTypes, AclPermissionTypes, AclResourceTypes, Kafka } from 'kafkajs';
import { logLevel, Partitioners, ResourcePatternTypes } from 'kafkajs';
import { pino } from 'pino';
import { z } from 'zod';
import { readEnvironment } from '../../../adapters/process/environment';
import { freePort, LOOPBACK } from '../../../adapters/network/free-ports';
import { kafkaVariables, topicFollower } from '../../../adapters/kafka/kafka';
import { makeCertificates, SERVER_NAME } from '../../support/certificates';
import { scratchFolder } from '../../support/cli';
import { eventually } from '../../../benchmarks/support/eventually';
import { KAFKA_START_TIMEOUT_MS, startKafka } from '../../support/servers/kafka';

const CODECS = ['gzip', 'snappy', 'lz4', 'zstd'];
const certificates = makeCertificates(scratchFolder());
const login = { username: 'agent', password: 's3cret-right' };
const stops: (() => Promise<void>)[] = [];
let broker, admin, producer;

/** The only right that a follower needs. */
function allowReading(...topics: string[]) {
  const acl = topics.map((resourceName) => ({
    resourceType: AclResourceTypes.TOPIC,
    resourceName,
    resourcePatternType: ResourcePatternTypes.LITERAL,
    principal: `User:${login.username}`,
    host: '*',
    operation: AclOperationTypes.READ,
    permissionType: AclPermissionTypes.ALLOW,
  }));
  return admin.createAcls({ acl });
}

function follow(changes: Record<string, string> = {}) {
  const variables = Object.entries({
    BROKERS: broker.secureBrokers.join(),
    TLS: 'true',
    CA_FILE: certificates.caFile,
    CERT_FILE: certificates.client.certFile,
    KEY_FILE: certificates.client.keyFile,
    SASL_MECHANISM: 'plain',
    USERNAME: login.username,
    PASSWORD: login.password,
    ...changes,
  }).map(([name, text]) => [`WHISKRANK_KAFKA_${name}`, text]);
  const settings = readEnvironment(z.object(kafkaVariables), Object.fromEntries(variables));
  const [log, heard]: string[][] = [[], []];
  const follower = topicFollower(settings, pino({}, { write: (line) => log.push(line) }));
  const stop = new AbortController();
  const running = follower.run((text) => heard.push(text), stop.signal);
  stops.push(() => (stop.abort(), running));
  return {
    follower,
    log,
    until: (connected: boolean) => eventually(() => expect(follower.connected).toBe(connected)),
    async hears(values: string[]) {
      await this.until(true);
      const messages = values.map((value) => ({ value }));
      await producer.send({ topic: settings.WHISKRANK_KAFKA_TOPIC, messages });
      await eventually(() => expect(heard.length).toBeGreaterThanOrEqual(values.length));
      expect(heard.splice(0).sort()).toEqual(values.toSorted());
    },
  };
}

beforeAll(async () => {
  broker = await startKafka({ certificates, ...login });
  const kafka = new Kafka({ brokers: broker.brokers, logLevel: logLevel.NOTHING });
  admin = kafka.admin();
  producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  await Promise.all([admin.connect(), producer.connect()]);
  // The broker compresses these itself, with the libraries that OpenWhisk's producer would use.
  const compressed = CODECS.map((value) => ({
    topic: value,
    configEntries: [{ name: 'compression.type', value }],
  }));
  const topics = [{ topic: 'events', numPartitions: 2 }, { topic: 'private' }, ...compressed];
  await admin.createTopics({ topics, waitForLeaders: false });
  await allowReading('events', ...CODECS);
}, KAFKA_START_TIMEOUT_MS);

afterEach(() => Promise.all(stops.splice(0).map((stop) => stop())));

afterAll(async () => {
  await Promise.all([admin?.disconnect(), producer?.disconnect()]);
  await broker?.stop();
});

test('hears every partition from its end, by each mechanism', async () => {
  await producer.send({ topic: 'events', messages: [{ value: 'too early' }] });
  const mechanisms = ['plain', 'scram-sha-256', 'scram-sha-512'];
  for (const mechanism of mechanisms) {
    await follow({ SASL_MECHANISM: mechanism }).hears(['one', 'two', 'three', 'four']);
  }
});

test('gets past dead brokers in its list, and takes a certificate made out to a name', async () => {
  const dead = `${LOOPBACK}:${await freePort()}`;
  await follow({ BROKERS: [dead, dead, ...broker.secureBrokers].join(), SERVER_NAME }).hears(['a']);
});

test('reads batches in every compression', async () => {
  const values = Array.from({ length: 2000 }, (_, id) => JSON.stringify({ id, é: 'x'.repeat(99) }));
  await Promise.all(CODECS.map((codec) => follow({ TOPIC: codec }).hears(values)));
});

test.each<[string, Record<string, string>, RegExp]>([
  ['a wrong password', { PASSWORD: 's3cret-wrong' }, /authentication failed/i],
  [
    'a wrong SCRAM password',
    { SASL_MECHANISM: 'scram-sha-512', PASSWORD: 's3cret' },
    /authentication f/i,
  ],
  ['a wrong authority', { CA_FILE: certificates.otherCaFile }, /certificate/],
  ['a wrong server name', { SERVER_NAME: 'other.test' }, /does not match/],
  ['a missing client certificate', { CERT_FILE: '', KEY_FILE: '' }, /certificate|closed/i],
])('logs %s as the reason, without the password', async (_, changes, reason) => {
  const { follower, log } = follow(changes);
  await eventually(() => expect(JSON.parse(log[0]).reason).toMatch(reason), 20_000);
  expect(follower.connected).toBe(false);
  expect(log.join()).not.toContain('s3cret');
});

test('keeps trying a topic that it may not read, until it may', async () => {
  const following = follow({ TOPIC: 'private' });
  await eventually(() => expect(following.log.join()).toMatch(/authoriz/i));
  await allowReading('private');
  await following.hears(['allowed']);
});

test('notices a frozen broker, and follows again when it thaws', async () => {
  const following = follow();
  await following.until(true);
  process.kill(broker.pid, 'SIGSTOP');
  await following.until(false).finally(() => process.kill(broker.pid, 'SIGCONT'));
  await following.hears(['thawed']);
});

test('sets few timers while idle, where kafkajs alone would set one each millisecond', async () => {
  await follow().until(true);
  let timers = 0;
  const hook = createHook({ init: (_, type) => void (timers += Number(type === 'Timeout')) });
  hook.enable();
  await sleep(1000);
  hook.disable();
  expect(timers).toBeGreaterThan(0);
  expect(timers).toBeLessThan(30);
});
