import { randomUUID } from 'node:crypto';
import { delimiter } from 'node:path';
import { Kafka, logLevel, type Admin, type Consumer } from 'kafkajs';
import { freePort, LOOPBACK } from '../../adapters/network/free-ports';
import { OpenWhiskApi, type OpenWhiskSettings } from '../../adapters/openwhisk/api';
import { run } from '../../benchmarks/support/processes';
import { checkRequirements } from '../openwhisk/requirements';
import { Testbed } from '../../benchmarks/support/testbed/testbed';
import { until } from './rig';
import { ACTION_MEMORY_MB, INVOKER_MEMORY_MB, INVOKERS, PLUGIN_VARIABLES } from './target';
import type { AgentName, Dispatch, Part, Target } from './target';

const SLEEP = 'const main = ({ runMs }) => new Promise((end) => setTimeout(() => end({}), runMs));';
const INVOKER_TOPICS = Array.from({ length: INVOKERS }, (_, id) => `invoker${id}`);
const STOP_TIMEOUT_SECONDS = '60';

/** The Compose testbed, with a second agent and a relay between the agents and Kafka. */
export class OpenWhiskTarget implements Target {
  readonly callsPerSecond = 10;
  readonly longCallMs = 1500;
  readonly slackMs = 500;
  /** OpenWhisk sets them every 10 s, and Kamon shows them within another second. */
  readonly gaugeAgeMs = 11_000;
  readonly redisUrl: string;
  api!: OpenWhiskSettings;
  private readonly admin: Admin;
  private readonly consumer: Consumer;
  private readonly seen: Dispatch[] = [];
  private readonly nextOffsets = new Map<string, number>();

  static async start(): Promise<OpenWhiskTarget> {
    await checkRequirements();
    const testbed = await Testbed.create({
      ...PLUGIN_VARIABLES,
      COMPOSE_FILE: ['docker-compose.yml', 'test/faults/faults.compose.yml'].join(delimiter),
      WHISKRANK_INVOKERS: `${INVOKERS}`,
      WHISKRANK_INVOKER_MEMORY_MB: `${INVOKER_MEMORY_MB}`,
      WHISKRANK_SECOND_AGENT_PORT: `${await freePort()}`,
    });
    const target = new OpenWhiskTarget(testbed);
    await target.startAll().catch(async (error: unknown) => {
      await target.destroy();
      throw error;
    });
    return target;
  }

  private constructor(private readonly testbed: Testbed) {
    this.redisUrl = `redis://${testbed.address('REDIS')}`;
    const kafka = new Kafka({ brokers: [testbed.address('KAFKA')], logLevel: logLevel.NOTHING });
    this.admin = kafka.admin();
    this.consumer = kafka.consumer({ groupId: `test-${randomUUID()}`, maxWaitTimeInMs: 500 });
  }

  agentUrl(agent: AgentName): string {
    if (agent === 'first-agent') return `http://${this.testbed.address('AGENT')}`;
    return `http://${LOOPBACK}:${this.testbed.environment.WHISKRANK_SECOND_AGENT_PORT}`;
  }

  start(part: Part): Promise<void> {
    return this.docker(part, 'start');
  }

  stop(part: Part, signal: 'SIGKILL' | 'SIGTERM'): Promise<void> {
    if (signal === 'SIGKILL') return this.docker(part, 'kill');
    return this.docker(part, 'stop', '-t', STOP_TIMEOUT_SECONDS);
  }

  freeze(part: Part): Promise<void> {
    return this.docker(part, 'pause');
  }

  thaw(part: Part): Promise<void> {
    return this.docker(part, 'unpause');
  }

  /** Reads the invokers' topics to their present end, so that a second dispatch cannot be missed. */
  async dispatches(): Promise<Dispatch[]> {
    for (const topic of INVOKER_TOPICS) {
      const [{ high }] = await this.admin.fetchTopicOffsets(topic);
      await until(() => expect(this.nextOffsets.get(topic) ?? 0).toBeGreaterThanOrEqual(+high));
    }
    return this.seen;
  }

  async logs(): Promise<string> {
    const agents = await this.testbed.compose(['logs', '--tail', '12', 'agent', 'second-agent']);
    const controller = await this.testbed.compose(['logs', '--tail', '2000', 'controller']);
    const trouble = controller.split('\n').filter((line) => /WARN|ERROR/.test(line));
    return agents + trouble.slice(-12).join('\n');
  }

  async destroy(): Promise<void> {
    await Promise.allSettled([this.consumer.disconnect(), this.admin.disconnect()]);
    await this.testbed.destroy();
  }

  private async startAll(): Promise<void> {
    const { testbed } = this;
    await testbed.start();
    await this.stop('second-agent', 'SIGTERM');

    const variables = await testbed.replayVariables();
    this.api = {
      url: variables.WHISKRANK_OPENWHISK_URL!,
      auth: variables.WHISKRANK_OPENWHISK_AUTH!,
    };
    for (const [name, memoryMb] of Object.entries(ACTION_MEMORY_MB)) {
      const action = { kind: 'nodejs:20', code: SLEEP, memoryMb, timeoutMs: 60_000, logsMb: 0 };
      await new OpenWhiskApi(this.api).putAction(name, action);
    }

    await Promise.all([this.admin.connect(), this.consumer.connect()]);
    await this.consumer.subscribe({ topics: INVOKER_TOPICS, fromBeginning: true });
    await this.consumer.run({
      autoCommit: false,
      eachMessage: async ({ topic, message }) => {
        if (+message.offset < (this.nextOffsets.get(topic) ?? 0)) return;
        this.nextOffsets.set(topic, +message.offset + 1);
        // The rest of the message holds the caller's key, which a failure must not print.
        const { activationId, content } = JSON.parse(String(message.value));
        const ageMs = Date.now() - +message.timestamp;
        this.seen.push({ activationId, content, atMs: performance.now() - ageMs });
      },
    });
  }

  private containerOf(part: Part): string {
    const service = part === 'first-agent' ? 'agent' : part;
    return `${this.testbed.environment.COMPOSE_PROJECT_NAME}-${service}-1`;
  }

  /** Not through Compose, which is slow to start and would touch the services that depend on it. */
  private async docker(part: Part, ...command: string[]): Promise<void> {
    await run('docker', [...command, this.containerOf(part)]);
  }
}
