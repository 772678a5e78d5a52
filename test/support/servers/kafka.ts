import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePorts, LOOPBACK } from '../../../adapters/network/free-ports';
import type { Certificates } from '../certificates';
import {
  CACHE_FOLDER,
  INSTALL_HINT,
  SERVER_PATH,
  startServer,
  type ServerProcess,
} from '../../../benchmarks/support/servers/server-process';

/** Give a `beforeAll` that starts Kafka at least this long. It needs a tenth on an idle host. */
export const KAFKA_START_TIMEOUT_MS = 120_000;

const JAR_FOLDER = join(CACHE_FOLDER, 'kafka', 'libs');
const JAVA_ARGS = [
  ...['-Xmx384m', '-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-XX:-UsePerfData'],
  '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
  '-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info',
  ...['-cp', join(JAR_FOLDER, '*')],
];

export interface KafkaServer extends ServerProcess {
  /** One `host:port`. */
  readonly brokers: string[];
  readonly port: number;
  /** The SASL_SSL listener, if the broker was given `security`. */
  readonly secureBrokers: string[];
}

/** One user, by any mechanism, who needs a client certificate and has no rights until given some. */
export interface KafkaSecurity {
  readonly certificates: Certificates;
  readonly username: string;
  readonly password: string;
}

/** One broker in KRaft mode, which creates topics on first use. Its plain port may do anything. */
export async function startKafka(security?: KafkaSecurity): Promise<KafkaServer> {
  if (!existsSync(JAR_FOLDER)) throw new Error(`Kafka is not installed. ${INSTALL_HINT}`);
  const [port, controllerPort, securePort] = (await freePorts(3)) as [number, number, number];
  const [address, secureAddress] = [`${LOOPBACK}:${port}`, `${LOOPBACK}:${securePort}`];
  const listeners = `PLAINTEXT://${address}${security ? `,SASL_SSL://${secureAddress}` : ''}`;
  const server = await startServer({
    name: 'Kafka',
    startTimeoutMs: KAFKA_START_TIMEOUT_MS / 2,
    async prepare(folder) {
      const settingsPath = join(folder, 'server.properties');
      await mkdir(join(folder, 'data'));
      const lines = settings(join(folder, 'data'), listeners, controllerPort);
      if (security) lines.push(...(await securitySettings(folder, security)));
      await writeFile(settingsPath, lines.join('\n'));
      await formatStorage(settingsPath, security ? scramUsers(security) : []);
      return { command: 'java', args: [...JAVA_ARGS, 'kafka.Kafka', settingsPath] };
    },
    isReady: async (output) => output.includes('Kafka Server started'),
  });
  return { ...server, port, brokers: [address], secureBrokers: security ? [secureAddress] : [] };
}

async function formatStorage(settingsPath: string, users: string[]): Promise<void> {
  const clusterId = `--cluster-id=${randomBytes(16).toString('base64url')}`;
  const args = ['format', clusterId, '--config', settingsPath, ...users];
  await promisify(execFile)('java', [...JAVA_ARGS, 'kafka.tools.StorageTool', ...args], {
    env: { ...process.env, PATH: SERVER_PATH },
    timeout: KAFKA_START_TIMEOUT_MS / 2,
  });
}

function settings(dataFolder: string, listeners: string, controllerPort: number): string[] {
  return [
    'process.roles=broker,controller',
    'node.id=1',
    `listeners=${listeners},CONTROLLER://${LOOPBACK}:${controllerPort}`,
    `advertised.listeners=${listeners}`,
    'controller.listener.names=CONTROLLER',
    `controller.quorum.voters=1@${LOOPBACK}:${controllerPort}`,
    `log.dirs=${dataFolder}`,
    'log.cleaner.enable=false',
    'offsets.topic.replication.factor=1',
    'offsets.topic.num.partitions=1',
    'group.initial.rebalance.delay.ms=0',
  ];
}

async function securitySettings(folder: string, security: KafkaSecurity): Promise<string[]> {
  const { caFile, server } = security.certificates;
  const keystore = join(folder, 'keystore.pem');
  await writeFile(keystore, [await readFile(server.keyFile), await readFile(server.certFile)]);
  const [listener, modules] = ['listener.name.sasl_ssl', 'org.apache.kafka.common.security'];
  const user = `user_${security.username}="${security.password}"`;
  return [
    'listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL',
    'ssl.keystore.type=PEM',
    `ssl.keystore.location=${keystore}`,
    'ssl.truststore.type=PEM',
    `ssl.truststore.location=${caFile}`,
    `${listener}.ssl.client.auth=required`,
    'sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512',
    `${listener}.plain.sasl.jaas.config=${modules}.plain.PlainLoginModule required ${user};`,
    `${listener}.scram-sha-256.sasl.jaas.config=${modules}.scram.ScramLoginModule required;`,
    `${listener}.scram-sha-512.sasl.jaas.config=${modules}.scram.ScramLoginModule required;`,
    'authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer',
    'super.users=User:ANONYMOUS',
  ];
}

function scramUsers({ username, password }: KafkaSecurity): string[] {
  return [256, 512].map(
    (bits) => `--add-scram=SCRAM-SHA-${bits}=[name=${username},password=${password}]`,
  );
}
