import { eventually } from '../../benchmarks/support/eventually';
import { run } from '../../benchmarks/support/processes';
import type { Testbed } from '../../benchmarks/support/testbed/testbed';

/** Says in which container it ran, how often it has run there, and what `/init` was given. */
export const COUNTER = `let runs = 0;
async function main({ ms = 0 }) {
  const run = ++runs;
  await new Promise((resolve) => setTimeout(resolve, ms));
  return { run, container: require('os').hostname(), secret: process.env.SECRET ?? null };
}`;

/** Makes calls, and reads the pools from the agent and from Docker. */
export class KeptPools {
  readonly calls = [];

  private constructor(
    private readonly testbed: Testbed,
    private readonly url: string,
    readonly auth: string,
  ) {}

  static async connect(testbed: Testbed) {
    const variables = await testbed.replayVariables();
    return new KeptPools(
      testbed,
      variables.WHISKRANK_OPENWHISK_URL,
      variables.WHISKRANK_OPENWHISK_AUTH,
    );
  }

  async request(method, path, body = undefined) {
    const reply = await fetch(`${this.url}/api/v1/namespaces/_/${path}`, {
      method,
      headers: { authorization: `Basic ${btoa(this.auth)}`, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(70_000),
    });
    const json = await reply.json();
    expect({ path, status: reply.status, error: json.error }).toEqual({ path, status: 200 });
    return json;
  }

  create(name, { memory = 128, code = COUNTER, annotations = {}, parameters = [] } = {}) {
    return this.request('PUT', `actions/${name}?overwrite=true`, {
      exec: { kind: 'nodejs:20', code },
      limits: { memory },
      annotations: Object.entries(annotations).map(([key, value]) => ({ key, value })),
      parameters,
    });
  }

  async invoke(name, parameters = {}) {
    const { activationId, response, annotations } = await this.request(
      'POST',
      `actions/${name}?blocking=true`,
      parameters,
    );
    const isCold = annotations.some(({ key }) => key === 'initTime');
    const call = { name, activationId, isCold, ...response.result };
    this.calls.push(call);
    return call;
  }

  async agent(path) {
    const signal = AbortSignal.timeout(10_000);
    return (await fetch(`http://${this.testbed.address('AGENT')}${path}`, { signal })).json();
  }

  /** Each is a name and its memory. A container keeps a stem cell's name once an action has it. */
  async inDocker(invokerId) {
    const names = await this.testbed.actionContainers(invokerId);
    if (names.length === 0) return [];
    const format = '{{.Name}} {{.HostConfig.Memory}} {{.State.Status}} {{.Config.Hostname}}';
    const lines = await run('docker', ['inspect', '--format', format, ...names]);
    return lines
      .trim()
      .split('\n')
      .map((line) => {
        const [name, bytes, state, hostname] = line.split(' ');
        const action = name.includes('_prewarm_') ? null : name.split('_').at(-1);
        return { action, memoryMb: bytes / 2 ** 20, state, hostname };
      });
  }

  /** Until the agent's view of the invoker is what Docker has. Gives the former. */
  untilTrue(invokerId) {
    return eventually(async () => {
      const [viewed, real] = await Promise.all([
        this.agent(`/containers/${invokerId}`),
        this.inDocker(invokerId),
      ]);
      expect(viewed.isReported).toBe(true);
      const left = viewed.containers.map(({ action, memoryMb }) => {
        return { action: action.split('/').at(-1), memoryMb };
      });
      const cells = Array(viewed.stemCellMb / 256).fill({ action: 'cell', memoryMb: 256 });
      left.push(...cells);
      for (const { action, memoryMb } of real.toSorted((a, b) => !a.action - !b.action)) {
        const at = left.findIndex(
          (one) => one.memoryMb === memoryMb && one.action === (action ?? one.action),
        );
        expect({ action, memoryMb, isInView: at >= 0 }).toEqual({
          action,
          memoryMb,
          isInView: true,
        });
        left.splice(at, 1);
      }
      expect(left).toEqual([]);
      return viewed;
    }, 60_000);
  }

  untilKeptBy(invokerId, keeper, timeoutMs = 60_000) {
    return eventually(async () => {
      expect(await this.agent(`/containers/${invokerId}`)).toMatchObject({
        isReported: true,
        keeper,
      });
    }, timeoutMs);
  }

  /** Every container has counted exactly the calls that came back from it. */
  expectNoExtraRun() {
    for (const container of new Set(this.calls.map((call) => call.container))) {
      const calls = this.calls.filter((call) => call.container === container);
      expect(calls.map(({ run }) => run).sort((a, b) => a - b)).toEqual(
        calls.map((_, at) => at + 1),
      );
    }
  }
}
