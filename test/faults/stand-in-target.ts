import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { Kafka, logLevel, Partitioners, type Producer } from 'kafkajs';
import { freePort, freePorts, LOOPBACK } from '../../adapters/network/free-ports';
import { MINUTE_MS, run } from '../../benchmarks/support/processes';
import { REPOSITORY } from '../support/cli';
import { eventually } from '../../benchmarks/support/eventually';
import { startKafka, type KafkaServer } from '../support/servers/kafka';
import { failOver } from '../support/servers/redis-failover';
import { SERVER_PATH } from '../../benchmarks/support/servers/server-process';
import { SettableClock } from '../support/servers/settable-clock';
import { startKafkaRelay } from './kafka-relay';
import { AGENTS, INVOKER_MEMORY_MB, INVOKERS, PLUGIN_VARIABLES } from './target';
import type { AgentName, Dispatch, Part, Target } from './target';

const PROGRAM = join(REPOSITORY, 'dist/cli/main.js');
const BRIDGE_BUILD = join(REPOSITORY, 'openwhisk-patch/bridge/target');
const CLASS_PATH_FILE = join(BRIDGE_BUILD, 'test-class-path.txt');
const JAVA_ARGS = [
  ...['-Xmx128m', '-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-XX:-UsePerfData'],
  '-Dsun.net.httpserver.nodelay=true',
];
const LISTENERS = [...AGENTS, 'redis', 'controller', 'kafka-relay'] as const;
const EVENTS_TOPIC = 'events';
const FORWARD_INTERVAL_MS = 250;
const LOG_LINES = 12;

type Ports = Record<(typeof LISTENERS)[number], number>;
type Launch = [command: string, args: string[], variables?: NodeJS.ProcessEnv];

/** Compiled, an agent starts several times as fast. */
async function build(): Promise<void> {
  const options = { timeoutMs: 10 * MINUTE_MS };
  const tsc = require.resolve('typescript/bin/tsc');
  await run(process.execPath, [tsc, '--project', REPOSITORY, '--noCheck'], options);
  const goals = [
    'test-compile',
    'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath',
  ];
  const project = ['-f', join(BRIDGE_BUILD, '../pom.xml'), `-Dmdep.outputFile=${CLASS_PATH_FILE}`];
  await run('mvn', ['-B', '-q', ...project, ...goals], options);
}

/** Real processes on loopback, with the real bridge inside a stand-in for OpenWhisk. */
export class StandInTarget implements Target {
  readonly callsPerSecond = 40;
  readonly longCallMs = 600;
  readonly slackMs = 150;
  readonly gaugeAgeMs = 0;
  readonly api;
  readonly redisUrl;
  private readonly folder = mkdtempSync(join(tmpdir(), 'whiskrank-faults-'));
  private readonly journalPath = join(this.folder, 'journal.jsonl');
  private readonly processes = new Map<Part, ChildProcess>();
  private readonly demoted: ChildProcess[] = [];
  private readonly redisClock = new SettableClock(this.folder);
  readonly redisServer = {
    failOver: () => this.failOver(),
    setClock: (offsetMs: number) => this.redisClock.setOffset(offsetMs),
  };
  private readonly producer: Producer;
  private forwarder: NodeJS.Timeout | undefined;
  private forwardedLines = 0;
  private stopRelay: (() => void) | undefined;

  static async start(): Promise<StandInTarget> {
    await build();
    const kafka = await startKafka();
    const ports = await freePorts(LISTENERS.length);
    const named = Object.fromEntries(LISTENERS.map((part, index) => [part, ports[index]]));
    const target = new StandInTarget(named as Ports, kafka);
    await target.startAll().catch(async (error: Error) => {
      const logs = await target.logs();
      await target.destroy();
      throw new Error(`${error.message}\n${logs}`);
    });
    return target;
  }

  private constructor(
    private readonly ports: Ports,
    private readonly kafka: KafkaServer,
  ) {
    this.api = { url: `http://${LOOPBACK}:${ports.controller}`, auth: 'any:key' };
    this.redisUrl = `redis://${LOOPBACK}:${ports.redis}`;
    const client = new Kafka({ brokers: kafka.brokers, logLevel: logLevel.NOTHING });
    this.producer = client.producer({ createPartitioner: Partitioners.DefaultPartitioner });
    writeFileSync(this.journalPath, '');
  }

  agentUrl(agent: AgentName): string {
    return `http://${LOOPBACK}:${this.ports[agent]}`;
  }

  async start(part: Part): Promise<void> {
    if (part === 'kafka-relay') {
      this.stopRelay = await startKafkaRelay(this.ports[part], this.kafka.port);
      return;
    }
    await this.launch(part, this.launchOf(part));
  }

  private async launch(part: Part, [command, args, variables]: Launch): Promise<void> {
    const log = openSync(join(this.folder, `${part}.log`), 'a');
    const env = { ...this.environment(), ...variables };
    const child = spawn(command, args, { cwd: this.folder, env, stdio: ['ignore', log, log] });
    closeSync(log);
    await once(child, 'spawn');
    this.processes.set(part, child);
  }

  async stop(part: Part, signal: NodeJS.Signals): Promise<void> {
    if (part === 'kafka-relay') return this.stopRelay?.();
    const child = this.processes.get(part)!;
    if (child.kill(signal)) await once(child, 'exit', { signal: AbortSignal.timeout(MINUTE_MS) });
  }

  async freeze(part: Part): Promise<void> {
    this.processes.get(part)!.kill('SIGSTOP');
  }

  async thaw(part: Part): Promise<void> {
    this.processes.get(part)!.kill('SIGCONT');
  }

  async dispatches(): Promise<Dispatch[]> {
    const lines = this.journal().map((line) => JSON.parse(line));
    return lines.filter(({ topic }) => topic !== EVENTS_TOPIC).map(({ message }) => message);
  }

  async logs(): Promise<string> {
    const tails = [...this.processes.keys()].flatMap((part) => {
      const lines = readFileSync(join(this.folder, `${part}.log`), 'utf8')
        .trimEnd()
        .split('\n');
      return lines.slice(-LOG_LINES).map((line) => `${part} | ${line}`);
    });
    return tails.join('\n');
  }

  async destroy(): Promise<void> {
    clearInterval(this.forwarder);
    this.stopRelay?.();
    for (const server of this.demoted) server.kill('SIGKILL');
    await Promise.all([...this.processes.keys()].map((part) => this.stop(part, 'SIGKILL')));
    await this.producer.disconnect();
    await this.kafka.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private async startAll(): Promise<void> {
    await this.producer.connect();
    // The first record creates the topic, which the agent would not.
    await eventually(() => this.producer.send({ topic: EVENTS_TOPIC, messages: [{ value: '' }] }));
    this.forwarder = setInterval(() => this.forwardTimingRecords(), FORWARD_INTERVAL_MS);
    for (const part of ['redis', 'kafka-relay', 'controller', 'collector', AGENTS[0]] as const) {
      await this.start(part);
    }
    for (const url of [`${this.api.url}/metrics`, `${this.agentUrl(AGENTS[0])}/status`]) {
      await eventually(async () =>
        (await fetch(url, { signal: AbortSignal.timeout(5000) })).text(),
      );
    }
  }

  private async failOver(): Promise<void> {
    const port = await freePort();
    this.demoted.push(this.processes.get('redis')!);
    await this.launch('redis', this.redisLaunch(`${port}`));
    await failOver(this.ports.redis, port);
  }

  /** In a new folder, or it would load the copy that a failover has left. */
  private redisLaunch(port: string): Launch {
    const folder = mkdtempSync(join(this.folder, 'redis-'));
    const args = ['--bind', LOOPBACK, '--port', port, '--save', '', '--dir', folder];
    return ['redis-server', args, this.redisClock.environment];
  }

  private environment(): NodeJS.ProcessEnv {
    return { PATH: SERVER_PATH, WHISKRANK_REDIS_URL: this.redisUrl };
  }

  private launchOf(part: Exclude<Part, 'kafka-relay'>): Launch {
    if (part === 'collector') {
      return [process.execPath, [PROGRAM, 'collector'], { WHISKRANK_INVOKER_ID: '0' }];
    }
    const port = `${this.ports[part]}`;
    if (part === 'redis') return this.redisLaunch(port);
    if (part === 'controller') {
      const own = ['classes', 'test-classes'].map((name) => join(BRIDGE_BUILD, name));
      const classPath = [...own, readFileSync(CLASS_PATH_FILE, 'utf8')].join(delimiter);
      const main = ['-cp', classPath, 'whiskrank.standin.StandInController'];
      const args = [port, this.journalPath, `${INVOKERS}`, `${INVOKER_MEMORY_MB}`];
      return ['java', [...JAVA_ARGS, ...main, ...args], PLUGIN_VARIABLES];
    }
    const brokers = `${LOOPBACK}:${this.ports['kafka-relay']}`;
    const variables = { WHISKRANK_HTTP_PORT: port, WHISKRANK_KAFKA_BROKERS: brokers };
    return [process.execPath, [PROGRAM, 'agent'], variables];
  }

  /** Without a line that is still being written. */
  private journal(): string[] {
    return readFileSync(this.journalPath, 'utf8').split('\n').slice(0, -1);
  }

  /** The stand-in has no Kafka client of its own. The Kafka fault fails if these never arrive. */
  private forwardTimingRecords(): void {
    const lines = this.journal().slice(this.forwardedLines);
    this.forwardedLines += lines.length;
    const messages = lines
      .map((line) => JSON.parse(line))
      .filter(({ topic }) => topic === EVENTS_TOPIC)
      .map(({ message }) => ({ value: JSON.stringify(message) }));
    this.producer.send({ topic: EVENTS_TOPIC, messages }).catch(() => undefined);
  }
}
