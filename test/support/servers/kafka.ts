import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePorts, LOOPBACK } from '../../../adapters/free-ports';
import {
  CACHE_FOLDER,
  INSTALL_HINT,
  SERVER_PATH,
  startServer,
  type ServerProcess,
} from './server-process';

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
}

/** One broker in KRaft mode, which creates topics on first use. */
export async function startKafka(): Promise<KafkaServer> {
  if (!existsSync(JAR_FOLDER)) throw new Error(`Kafka is not installed. ${INSTALL_HINT}`);
  const [port, controllerPort] = (await freePorts(2)) as [number, number];
  const server = await startServer({
    name: 'Kafka',
    startTimeoutMs: KAFKA_START_TIMEOUT_MS / 2,
    async prepare(folder) {
      const settingsPath = join(folder, 'server.properties');
      await mkdir(join(folder, 'data'));
      await writeFile(settingsPath, settings(join(folder, 'data'), port, controllerPort));
      await formatStorage(settingsPath);
      return { command: 'java', args: [...JAVA_ARGS, 'kafka.Kafka', settingsPath] };
    },
    isReady: async (output) => output.includes('Kafka Server started'),
  });
  return { ...server, port, brokers: [`${LOOPBACK}:${port}`] };
}

async function formatStorage(settingsPath: string): Promise<void> {
  const clusterId = `--cluster-id=${randomBytes(16).toString('base64url')}`;
  await promisify(execFile)(
    'java',
    [...JAVA_ARGS, 'kafka.tools.StorageTool', 'format', clusterId, '--config', settingsPath],
    { env: { ...process.env, PATH: SERVER_PATH }, timeout: KAFKA_START_TIMEOUT_MS / 2 },
  );
}

function settings(dataFolder: string, port: number, controllerPort: number): string {
  return [
    'process.roles=broker,controller',
    'node.id=1',
    `listeners=PLAINTEXT://${LOOPBACK}:${port},CONTROLLER://${LOOPBACK}:${controllerPort}`,
    `advertised.listeners=PLAINTEXT://${LOOPBACK}:${port}`,
    'controller.listener.names=CONTROLLER',
    `controller.quorum.voters=1@${LOOPBACK}:${controllerPort}`,
    `log.dirs=${dataFolder}`,
    'log.cleaner.enable=false',
    'offsets.topic.replication.factor=1',
    'offsets.topic.num.partitions=1',
    'group.initial.rebalance.delay.ms=0',
  ].join('\n');
}
