import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { freePorts } from '../../../adapters/network/free-ports';
import type { DecisionRecord, OutcomeRecord } from '../../../core/protocol/trajectory-format';
import { actionNamePrefix } from '../../../live/testbed-services/settings';
import { MINUTE_MS, run, say } from '../processes';

const PROJECT = 'whiskrank-test';
const DOWN = ['compose', 'down', '--volumes', '--remove-orphans'];

export interface AgentStatus {
  policy: string;
  model: string | null;
  kafka: string;
  heldCalls: number;
  invokers: {
    id: number;
    unreservedMb: number;
    memoryMb: number;
    callsInFlight: number;
    idleContainers: number;
    sampleAgeMs: number | null;
  }[];
}

/** The project's docker-compose.yml with its defaults, under a name and on ports of its own. */
export class Testbed {
  /** A process that takes the stack down when its input closes, so also if this one is killed. */
  private readonly cleaner;

  private constructor(readonly environment: NodeJS.ProcessEnv) {
    this.cleaner = spawn('sh', ['-c', `read -r _; exec docker ${DOWN.join(' ')}`], {
      env: environment,
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
  }

  /** `variables` hold for every command, the last `down` included. */
  static async create(variables: NodeJS.ProcessEnv = {}): Promise<Testbed> {
    const services = ['API', 'COUCHDB', 'KAFKA', 'REDIS', 'AGENT', 'SELECTOR'];
    const ports = await freePorts(services.length);
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(WHISKRANK_|WSK_|WHISK_|COMPOSE_(FILE|PROFILES))/.test(name),
    );
    return new Testbed({
      ...Object.fromEntries(inherited),
      ...Object.fromEntries(services.map((name, i) => [`WHISKRANK_${name}_PORT`, `${ports[i]}`])),
      // These two describe the machine and not the experiment.
      WHISKRANK_DOCKER_ROOT: process.env.WHISKRANK_DOCKER_ROOT,
      WHISKRANK_DOCKER_SOCKET: process.env.WHISKRANK_DOCKER_SOCKET,
      COMPOSE_PROJECT_NAME: PROJECT,
      COMPOSE_DISABLE_ENV_FILE: 'true',
      ...variables,
    });
  }

  address(service: 'KAFKA' | 'REDIS' | 'AGENT' | 'SELECTOR'): string {
    return `127.0.0.1:${this.environment[`WHISKRANK_${service}_PORT`]}`;
  }

  compose(args: string[], variables: NodeJS.ProcessEnv = {}): Promise<string> {
    const environment = { ...this.environment, ...variables };
    return run('docker', ['compose', ...args], { environment, timeoutMs: 20 * MINUTE_MS });
  }

  /** Removes what an earlier run has left, and builds the images from this checkout. */
  async rebuild(): Promise<void> {
    say('Building the testbed');
    await this.compose(['down', '--volumes', '--remove-orphans']);
    await this.compose(['build']);
  }

  async start(variables: NodeJS.ProcessEnv = {}): Promise<void> {
    await this.rebuild();
    say('Starting the testbed');
    await this.up(variables);
  }

  async up(variables: NodeJS.ProcessEnv = {}): Promise<void> {
    await this.compose(['up', '--detach', '--wait'], variables).catch(async (error: unknown) => {
      say(await this.compose(['logs', '--tail', '15']));
      throw error;
    });
  }

  async restartInvoker(id: number): Promise<void> {
    await run('docker', ['restart', `${this.environment.COMPOSE_PROJECT_NAME}-invoker-${id + 1}`]);
  }

  async destroy(): Promise<void> {
    const ended = once(this.cleaner, 'exit', { signal: AbortSignal.timeout(5 * MINUTE_MS) });
    this.cleaner.stdin.end();
    const [status] = await ended;
    if (status !== 0) throw new Error(`docker ${DOWN.join(' ')} ended with ${status}`);
  }

  async replayVariables(): Promise<Record<string, string>> {
    const text = await this.compose(['exec', '-T', 'ready', 'testbed', 'env']);
    return Object.fromEntries([...text.matchAll(/^export (\w+)=(.*)$/gm)].map((m) => m.slice(1)));
  }

  async agentStatus(): Promise<AgentStatus> {
    const signal = AbortSignal.timeout(10_000);
    const response = await fetch(`http://${this.address('AGENT')}/status`, { signal });
    return (await response.json()) as AgentStatus;
  }

  trajectoryText(): Promise<string> {
    // There is no file until the first record.
    const command = "find /trajectories -name '*.jsonl' | sort | xargs -r cat";
    return this.compose(['exec', '-T', 'agent', 'sh', '-c', command]);
  }

  /** The agent's trajectory log, by call. */
  async trajectories(): Promise<{
    decisions: Map<string, DecisionRecord>;
    outcomes: Map<string, OutcomeRecord>;
  }> {
    const text = await this.trajectoryText();
    const decisions = new Map<string, DecisionRecord>();
    const outcomes = new Map<string, OutcomeRecord>();
    // The last piece is empty, or a line that is still being written.
    for (const line of text.split('\n').slice(0, -1)) {
      const record = JSON.parse(line) as DecisionRecord | OutcomeRecord;
      if (record.type === 'decision') decisions.set(record.callId, record);
      else outcomes.set(record.callId, record);
    }
    return { decisions, outcomes };
  }

  /** Finds them by name, so that a test of the clean-up does not rely on the label that it uses. */
  async actionContainers(invokerId?: number): Promise<string[]> {
    const owner = invokerId === undefined ? '' : `${invokerId}_`;
    const filter = `name=${actionNamePrefix(this.environment.COMPOSE_PROJECT_NAME!)}${owner}`;
    const names = await run('docker', [
      'ps',
      '--all',
      '--filter',
      filter,
      '--format',
      '{{.Names}}',
    ]);
    return names.split('\n').filter((name) => name !== '');
  }
}
