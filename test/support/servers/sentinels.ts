import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { freePort, freePorts, LOOPBACK } from '../../../adapters/network/free-ports';
import { eventually } from '../../../benchmarks/support/eventually';
import {
  startServer,
  type ServerProcess,
} from '../../../benchmarks/support/servers/server-process';
import { startRedis, type RedisServer } from './redis';

export const PRIMARY_NAME = 'main';
const REDIS_PASSWORD = 's3cret-of-redis';
const SENTINEL_PASSWORD = 's3cret-of-sentinels';
/** Clients have a user of their own, so that the default one can be shut out without them. */
const CLIENT_USER = ['--user', 'client', 'on', `>${REDIS_PASSWORD}`, '~*', '&*', '+@all'];
const DATABASE = 2;

export interface Sentinel extends ServerProcess {
  readonly port: number;
}

export interface SentinelOptions {
  readonly port?: number;
  readonly quorum?: number;
  /** They come last in its configuration. */
  readonly lines?: readonly string[];
}

export async function startSentinel(
  primaryPort: number,
  options: SentinelOptions = {},
): Promise<Sentinel> {
  const { port = await freePort(), quorum = 1, lines = [] } = options;
  const monitor = `sentinel monitor ${PRIMARY_NAME} ${LOOPBACK} ${primaryPort} ${quorum}`;
  const server = await startServer({
    name: 'Sentinel',
    startTimeoutMs: 15_000,
    prepare: async (folder) => {
      const file = join(folder, 'sentinel.conf');
      await writeFile(file, [`bind ${LOOPBACK}`, `port ${port}`, monitor, ...lines].join('\n'));
      return { command: 'redis-server', args: [file, '--sentinel'] };
    },
    isReady: async (output) => output.includes('+monitor'),
  });
  return { ...server, port };
}

export interface SentinelGroup {
  /** For WhiskRank, with both passwords and a database. */
  readonly url: string;
  readonly primary: RedisServer;
  readonly replica: RedisServer;
  /** The last one leads any failover. */
  readonly sentinels: readonly Sentinel[];
  /** The URL of one server, with the login and the database of `url`. */
  urlOf(server: RedisServer): string;
  /** Shuts the sentinels and the replica out of the primary, which goes on serving its clients. */
  cutOffPrimary(): Promise<void>;
  /** Shortens the sentinels' timers, and waits until they have promoted the replica. */
  awaitFailover(): Promise<void>;
  stop(): Promise<void>;
}

/** A primary, a replica and three sentinels that know each other from the start. */
export async function startSentinelGroup(): Promise<SentinelGroup> {
  const [primaryPort, replicaPort, ...ports] = await freePorts(5);
  const startNode = (port: number, ...more: string[]): Promise<RedisServer> => {
    // Without a disk, Redis would wait 5 s for more replicas.
    const replication = ['--masterauth', REDIS_PASSWORD, '--repl-diskless-sync', 'no', ...more];
    const moreArguments = [...CLIENT_USER, ...replication];
    return startRedis({ port, password: REDIS_PASSWORD, moreArguments });
  };
  const primary = await startNode(primaryPort);
  const replica = await startNode(replicaPort, '--replicaof', LOOPBACK, `${primaryPort}`);
  const urlOf = ({ port }: RedisServer): string =>
    `redis://client:${REDIS_PASSWORD}@${LOOPBACK}:${port}/${DATABASE}`;
  await eventually(async () => expect(await ask(replica.url, 'info')).toContain('link_status:up'));
  const sentinels = await Promise.all(
    ports.map((port) => {
      // Only one can reach its quorum, so that no split vote delays the failover.
      const quorum = port === ports.at(-1) ? 2 : 4;
      return startSentinel(primaryPort, { port, quorum, lines: linesOf(port, ports, replicaPort) });
    }),
  );
  const hosts = ports.map((port) => `${LOOPBACK}:${port}`).join(',');
  const path = `${PRIMARY_NAME}/${DATABASE}?sentinel_password=${SENTINEL_PASSWORD}`;
  return {
    url: `redis+sentinel://client:${REDIS_PASSWORD}@${hosts}/${path}`,
    ...{ primary, replica, sentinels, urlOf },
    async cutOffPrimary() {
      await ask(urlOf(primary), 'acl', 'setuser', 'default', 'off');
      await ask(urlOf(primary), 'client', 'kill', 'user', 'default');
    },
    // A test may have stopped the first sentinel.
    awaitFailover: () => awaitFailover(ports.slice(1), replicaPort),
    async stop() {
      await Promise.all([primary, replica, ...sentinels].map((server) => server.stop()));
    },
  };
}

function linesOf(port: number, ports: readonly number[], replicaPort: number): string[] {
  const idOf = (at: number): string => `${at}`.padStart(40, '0');
  return [
    `requirepass ${SENTINEL_PASSWORD}`,
    `sentinel myid ${idOf(port)}`,
    `sentinel auth-pass ${PRIMARY_NAME} ${REDIS_PASSWORD}`,
    `sentinel failover-timeout ${PRIMARY_NAME} 3000`,
    `sentinel known-replica ${PRIMARY_NAME} ${LOOPBACK} ${replicaPort}`,
    ...ports
      .filter((other) => other !== port)
      .map(
        (other) => `sentinel known-sentinel ${PRIMARY_NAME} ${LOOPBACK} ${other} ${idOf(other)}`,
      ),
  ];
}

/** The timers are short only from here on, so that a busy machine causes no failover before. */
async function awaitFailover(ports: readonly number[], replicaPort: number): Promise<void> {
  const urls = ports.map((port) => `redis://:${SENTINEL_PASSWORD}@${LOOPBACK}:${port}`);
  for (const url of urls) {
    await ask(url, 'sentinel', 'debug', 'ask-period', '100', 'tilt-period', '100');
    await ask(url, 'sentinel', 'set', PRIMARY_NAME, 'down-after-milliseconds', '400');
  }
  await eventually(async () => {
    const address = await ask(urls.at(-1)!, 'sentinel', 'get-master-addr-by-name', PRIMARY_NAME);
    expect(address).toEqual([LOOPBACK, `${replicaPort}`]);
  });
}

/** Runs one command on a connection of its own. */
export function ask(url: string, command: string, ...args: string[]): Promise<unknown> {
  const redis = new Redis(url, { protocol: 2 });
  return redis.call(command, ...args).finally(() => redis.disconnect());
}
