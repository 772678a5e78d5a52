import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { readCollectorConfig } from '../../../collector/config';
import { REPOSITORY } from '../../support/cli';
import { describeWithTools } from '../describe-with-tools';

interface Service {
  image: string;
  build?: { context: string };
  pull_policy?: string;
  depends_on?: Record<string, unknown>;
  environment: Record<string, string>;
  ports?: { host_ip: string; published: string }[];
}

const MAIN = ['docker-compose.yml', 'testbed/hosts/main.yml'];
const WORKER = ['testbed/hosts/worker.yml'];
const ADDRESS = '192.0.2.1';
const REQUIRED = {
  WHISKRANK_MAIN_ADDRESS: ADDRESS,
  WHISKRANK_INVOKER_ID: '4',
  WHISKRANK_COUCHDB_PASSWORD_FILE: '/couchdb-password',
};

/** Compose only reads the files for this, and needs no engine. */
function services(files: string[], variables: Record<string, string>): Record<string, Service> {
  const { PATH, HOME, DOCKER_CONFIG } = process.env;
  const args = ['compose', '--env-file=/dev/null', ...files.map((file) => `--file=${file}`)];
  const text = execFileSync('docker', [...args, 'config', '--format=json'], {
    cwd: REPOSITORY,
    env: { PATH, HOME, DOCKER_CONFIG, ...variables },
    encoding: 'utf8',
    stdio: 'pipe',
  });
  return JSON.parse(text).services;
}

function published({ ports = [] }: Service): string[] {
  return ports.map((port) => `${port.host_ip}:${port.published}`);
}

describeWithTools('the Compose files for hosts', { Compose: 'docker compose version' }, () => {
  test.each([
    ['one host', ['docker-compose.yml'], 'host'],
    ['the fault suite', ['docker-compose.yml', 'test/faults/faults.compose.yml'], 'host'],
    ['a worker', WORKER, 'collector'],
  ])('on %s, one service builds our image for all, and none pulls it', (_title, files, builder) => {
    const variables = { COMPOSE_PROJECT_NAME: 'mine', WHISKRANK_SECOND_AGENT_PORT: '1' };
    const all = services(files, { ...REQUIRED, ...variables });
    const bringsBuilder = (name: string): boolean =>
      name === builder || Object.keys(all[name]!.depends_on ?? {}).some(bringsBuilder);
    const users = Object.keys(all).filter((name) => all[name]!.image === 'mine-node');
    expect(users.filter((name) => all[name]!.build)).toEqual([builder]);
    expect(all[builder]!.build!.context).toBe(resolve(REPOSITORY));
    expect(users.filter(bringsBuilder)).toEqual(users);
    expect(users.map((name) => all[name]!.pull_policy)).toEqual(users.map(() => 'never'));
  });

  test("a worker's invoker takes its memory from the variable, since it has no plan", () => {
    const { invoker } = services(WORKER, { ...REQUIRED, WHISKRANK_INVOKER_MEMORY_MB: '4096' });
    expect(invoker!.environment.CONFIG_whisk_containerPool_userMemory).toBe('4096m');
  });

  test.each([
    ['the default ports', {}],
    [
      'other ports',
      {
        WHISKRANK_API_PORT: '1001',
        WHISKRANK_COUCHDB_PORT: '1002',
        WHISKRANK_KAFKA_PORT: '1003',
        WHISKRANK_REDIS_PORT: '1004',
      },
    ],
  ])('the main host offers what a worker uses and no more, on %s', (_title, ports) => {
    const main = services(MAIN, { ...REQUIRED, ...ports });
    const { invoker, collector } = services(WORKER, { ...REQUIRED, ...ports });
    const used = invoker!.environment;
    const offered = Object.entries(main).flatMap(([name, service]) =>
      published(service)
        .filter((address) => !address.startsWith('127.0.0.1:'))
        .map((address) => `${name} ${address}`),
    );
    expect(offered.sort()).toEqual([
      `controller ${used.WHISK_API_HOST_NAME}:${used.WHISK_API_HOST_PORT}`,
      `couchdb ${used.CONFIG_whisk_couchdb_host}:${used.CONFIG_whisk_couchdb_port}`,
      `kafka ${used.KAFKA_HOSTS}`,
      `redis ${new URL(collector!.environment.WHISKRANK_REDIS_URL!).host}`,
    ]);
    expect(main.kafka!.environment.KAFKA_ADVERTISED_LISTENERS).toContain(`://${used.KAFKA_HOSTS}`);
    expect(published(main.controller!)).toContain(`127.0.0.1:${used.WHISK_API_HOST_PORT}`);
  });

  test("a worker publishes no port, and its collector takes its variables and the invoker's id", () => {
    const worker = services(WORKER, { ...REQUIRED, WHISKRANK_LOG_LEVEL: 'debug' });
    expect(Object.values(worker).flatMap(published)).toEqual([]);
    const { environment } = worker.collector!;
    expect(readCollectorConfig(environment)).toMatchObject({
      ...Object.fromEntries(Object.entries(environment).filter(([, value]) => value !== '')),
      WHISKRANK_INVOKER_ID: Number(worker.invoker!.environment.WHISKRANK_INVOKER_ID),
    });
  });

  test.each<[string, string[]]>([
    ['WHISKRANK_MAIN_ADDRESS', MAIN],
    ...Object.keys(REQUIRED).map((name): [string, string[]] => [name, WORKER]),
  ])('without %s, %j is refused', (name, files) => {
    expect(() => services(files, { ...REQUIRED, [name]: '' })).toThrow(
      `${name} is missing a value: set it to`,
    );
  });
});
