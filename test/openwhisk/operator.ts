import { OpenWhiskApi } from '../../adapters/openwhisk/api';
import { eventually } from '../../benchmarks/support/eventually';
import { placements } from '../../benchmarks/support/testbed/observers';
import { run } from '../../benchmarks/support/processes';
import type { Testbed } from '../../benchmarks/support/testbed/testbed';

const ACTION = 'nap';
const NAP = `async function main({ ms }) {
  await new Promise((resolve) => setTimeout(resolve, ms));
  return {};
}`;

/** Runs `whiskrank` as docs/getting-started.md says, and makes calls to see what came of it. */
export class Operator {
  private launch = ['exec', '-T'];

  private constructor(
    private readonly testbed: Testbed,
    private readonly url: string,
    private readonly auth: string,
  ) {}

  static async connect(testbed: Testbed): Promise<Operator> {
    const variables = await testbed.replayVariables();
    const url = variables.WHISKRANK_OPENWHISK_URL!;
    const auth = variables.WHISKRANK_OPENWHISK_AUTH!;
    const action = { kind: 'nodejs:20', code: NAP, memoryMb: 128, timeoutMs: 60_000, logsMb: 0 };
    await new OpenWhiskApi({ url, auth }).putAction(ACTION, action);
    return new Operator(testbed, url, auth);
  }

  /** Gives stdout, and throws unless the command ends with `status`. */
  whiskrank(line: string, status = 0): Promise<string> {
    const args = ['compose', ...this.launch, 'agent', 'whiskrank', ...line.split(' ')];
    return run('docker', args, { environment: this.testbed.environment, status });
  }

  /** From here on, each command gets a container of its own. */
  async stopAgent(): Promise<void> {
    await this.testbed.compose(['stop', 'agent']);
    this.launch = ['run', '--rm', '--no-deps', '-T'];
  }

  /** Blocking, and throws unless the call succeeds. Gives its id. */
  async invoke(ms = 0): Promise<string> {
    const reply = await fetch(`${this.url}/api/v1/namespaces/_/actions/${ACTION}?blocking=true`, {
      method: 'POST',
      headers: { authorization: `Basic ${btoa(this.auth)}`, 'content-type': 'application/json' },
      body: JSON.stringify({ ms }),
      signal: AbortSignal.timeout(70_000),
    });
    const { activationId, response } = await reply.json();
    expect({ status: reply.status, response }).toMatchObject({
      status: 200,
      response: { success: true },
    });
    return activationId;
  }

  async invokeInTurn(count: number): Promise<string[]> {
    const callIds: string[] = [];
    while (callIds.length < count) callIds.push(await this.invoke());
    return callIds;
  }

  /** Each caller makes one call of `ms` after another until `work` ends. Gives the calls' ids. */
  async underLoad(
    { callers, ms }: { callers: number; ms: number },
    work: (soFar: readonly string[]) => Promise<unknown>,
  ): Promise<string[]> {
    const callIds: string[] = [];
    let isOver = false;
    const calling = Array.from({ length: callers }, async () => {
      while (!isOver) callIds.push(await this.invoke(ms));
    });
    const working = work(callIds).finally(() => (isOver = true));
    // Every caller ends before a failure is reported, so that no load reaches the next test.
    for (const end of await Promise.allSettled([...calling, working])) {
      if (end.status === 'rejected') throw end.reason;
    }
    return callIds;
  }

  /** The distinct reasons for which those calls fell back; null is the agent's placement. */
  fallbacksOf(callIds: readonly string[]): Promise<(string | null)[]> {
    return eventually(async () => {
      const placed = await placements(this.testbed);
      expect(callIds.filter((id) => !placed.has(id))).toEqual([]);
      return [...new Set(callIds.map((id) => placed.get(id)!.fallback))];
    });
  }

  /** The controller's `/metrics`, by name and tags. */
  async metrics(): Promise<Record<string, number>> {
    const reply = await fetch(`${this.url}/metrics`, { signal: AbortSignal.timeout(10_000) });
    const lines = (await reply.text()).matchAll(/^(\w.*) (\S+)$/gm);
    return Object.fromEntries([...lines].map(([, name, value]) => [name, Number(value)]));
  }
}
