import { delimiter } from 'node:path';
import { sum } from '../../lib/statistics';
import { eventually } from '../../benchmarks/support/eventually';
import { invokersThatRan, placements } from '../../benchmarks/support/testbed/observers';
import { MINUTE_MS, say } from '../../benchmarks/support/processes';
import type { AgentStatus, Testbed } from '../../benchmarks/support/testbed/testbed';

/** The stack of features.compose.yml. The long timeout is for a host that is short of CPU. */
export const CLUSTERED_VARIABLES = {
  COMPOSE_FILE: ['docker-compose.yml', 'test/openwhisk/features.compose.yml'].join(delimiter),
  WHISKRANK_INVOKERS: '3',
  WHISKRANK_TIMEOUT_MS: '250',
};
export const CONTROLLERS = [0, 1];
export const CONTROLLER_SERVICES = ['controller', 'second-controller'];
export const MANAGED_INVOKERS = [0, 1];
export const BLACKBOX_INVOKERS = [2];
const MAX_TIMEOUT_SHARE = 0.05;

/** An action that says where it ran and beside how many others. It also echoes its secret. */
export function witness(version = 1): string {
  return `let running = 0;
async function main({ ms, secret }) {
  const together = ++running;
  await new Promise((resolve) => setTimeout(resolve, ms));
  running--;
  return { version: ${version}, container: require('os').hostname(), together, secret };
}`;
}

export interface Call {
  callId: string;
  controller: number;
  version: number;
  /** Docker's short id. */
  container: string;
  /** The calls in its container as it began, itself included. */
  together: number;
}

/** Calls `witness` actions through either controller, and checks how they were placed. */
export class ClusteredControllers {
  readonly calls: Call[] = [];

  private constructor(
    private readonly testbed: Testbed,
    private readonly urls: string[],
    readonly auth: string,
    readonly secret: string,
  ) {}

  /** Waits until each controller has a healthy view of every invoker, and the agent has Kafka. */
  static async connect(testbed: Testbed, secret: string): Promise<ClusteredControllers> {
    const urls: string[] = [];
    for (const service of CONTROLLER_SERVICES) {
      urls.push(`http://${(await testbed.compose(['port', service, '8080'])).trim()}`);
    }
    const auth = (await testbed.replayVariables()).WHISKRANK_OPENWHISK_AUTH!;
    const controllers = new ClusteredControllers(testbed, urls, auth, secret);
    for (const controller of CONTROLLERS) {
      await eventually(async () => {
        const healthy = await controllers.get(controller, '/invokers/healthy/count');
        expect(healthy).toBe(CLUSTERED_VARIABLES.WHISKRANK_INVOKERS);
      }, 5 * MINUTE_MS);
    }
    await eventually(async () => expect((await testbed.agentStatus()).kafka).toBe('connected'));
    return controllers;
  }

  /** Blocking, and throws unless the call succeeds. `wsk` would be too slow to make a load. */
  async invoke(controller: number, action: string, ms = 0): Promise<Call> {
    const path = `/api/v1/namespaces/_/actions/${action}?blocking=true`;
    const reply = await fetch(`${this.urls[controller]}${path}`, {
      method: 'POST',
      headers: { authorization: `Basic ${btoa(this.auth)}`, 'content-type': 'application/json' },
      body: JSON.stringify({ ms, secret: this.secret }),
      signal: AbortSignal.timeout(70_000),
    });
    const { activationId, response } = await reply.json();
    expect({ status: reply.status, response }).toMatchObject({
      status: 200,
      response: { success: true, result: { secret: this.secret } },
    });
    const { version, container, together } = response.result;
    const call = { callId: activationId, controller, version, container, together };
    this.calls.push(call);
    return call;
  }

  /** One after another, and through each controller in turn. */
  async invokeInTurn(action: string, count: number): Promise<Call[]> {
    const calls: Call[] = [];
    while (calls.length < count) {
      calls.push(await this.invoke(calls.length % 2, action));
      // The result comes before the container is free, which waits for the call's log.
      await this.untilInFlight(0);
    }
    return calls;
  }

  /** All at once, and half through each controller. */
  invokeAtOnce(action: string, count: number, ms: number): Promise<Call[]> {
    return Promise.all(Array.from({ length: count }, (_, i) => this.invoke(i % 2, action, ms)));
  }

  /** Gives the agent's view of the invokers once it counts that many calls. */
  untilInFlight(count: number): Promise<AgentStatus['invokers']> {
    return eventually(async () => {
      const { invokers } = await this.testbed.agentStatus();
      expect(sum(invokers.map(({ callsInFlight }) => callsInFlight))).toBe(count);
      return invokers;
    });
  }

  /** From `/metrics`. NaN if no line has that name and those tags. */
  async metric(controller: number, name: string, tags: string): Promise<number> {
    const lines = (await this.get(controller, '/metrics')).split('\n');
    const start = `${name}{${tags}} `;
    return Number(lines.find((line) => line.startsWith(start))?.slice(start.length));
  }

  /**
   * Each call ran once, in `pool`, on the invoker that the agent named to the call's controller.
   * Gives the agent's records of their outcomes.
   */
  async expectPlacedByAgent(calls: Call[], pool: number[]) {
    const callIds = calls.map(({ callId }) => callId);
    const ran = await invokersThatRan(this.testbed, callIds);
    expect(ran.filter((invoker) => !pool.includes(invoker))).toEqual([]);
    const placed = await placements(this.testbed);
    const { decisions, outcomes } = await eventually(async () => {
      const log = await this.testbed.trajectories();
      expect(callIds.filter((id) => !log.outcomes.has(id))).toEqual([]);
      return log;
    });

    let timeouts = 0;
    calls.forEach(({ callId, controller }, index) => {
      const event = placed.get(callId);
      expect(event).toMatchObject({ controller: `${controller}`, invoker: ran[index] });
      if (event!.fallback === 'timeout') {
        timeouts++;
        return;
      }
      expect(event!.fallback).toBeNull();
      if (event!.standing) return;
      const { policy, ranked, candidates } = decisions.get(callId)!;
      expect([policy, ranked[0], [...candidates].sort()]).toEqual([
        'whiskrank-hold',
        ran[index],
        pool,
      ]);
    });
    expect(timeouts).toBeLessThanOrEqual(Math.ceil(calls.length * MAX_TIMEOUT_SHARE));

    const ends = callIds.map((id) => outcomes.get(id)!);
    const cold = ends.filter(({ timing }) => timing?.initMs);
    const figures = {
      calls: calls.length,
      timeouts,
      byInvoker: pool.map((id) => ran.filter((invoker) => invoker === id).length),
      cold: cold.length,
      coldGuessedWarm: cold.filter(({ guessedCold }) => !guessedCold).length,
      warmGuessedCold: ends.filter((end) => end.guessedCold && end.timing?.initMs === 0).length,
    };
    say(`${ends[0]!.action}: ${JSON.stringify(figures)}`);
    return ends;
  }

  private async get(controller: number, path: string): Promise<string> {
    const signal = AbortSignal.timeout(10_000);
    return (await fetch(`${this.urls[controller]}${path}`, { signal })).text();
  }
}
