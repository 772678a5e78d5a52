import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../../benchmarks/support/eventually';
import { say } from '../../benchmarks/support/processes';
import { invokersThatRan, placements } from '../../benchmarks/support/testbed/observers';
import type { Testbed } from '../../benchmarks/support/testbed/testbed';
import type { Wsk } from '../../benchmarks/support/testbed/wsk';

const MAX_HOLD_MS = 8000;
/** OpenWhisk's wait for a blocking call's result, and its HTTP server's timeout. */
const RESULT_WAIT_MS = 60_000;
const HTTP_TIMEOUT_MS = 65_000;
const CONCURRENT_LIMIT = 7;
/** It takes 5 s to start, so a busy container is worth waiting for. */
const SLOW_STARTER = `Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5000);
const main = ({ ms }) => new Promise((resolve) => setTimeout(() => resolve({}), ms));`;
const ACTIONS = ['released', 'hanging', 'bounded', 'orphaned', 'throttled', 'learned', 'blocked'];

export interface Cluster {
  testbed: Testbed;
  wsk: Wsk;
  folder: string;
  untilTheAgentPlaces(): Promise<string>;
}

/** The tests of holding, for the one cluster that the whole suite shares. */
export function describeHolding(clusterNow: () => Cluster): void {
  let testbed: Testbed;
  let variables: NodeJS.ProcessEnv;
  let api: Record<string, string>;

  /** Without `wsk`, whose own start would blur the times. */
  async function fire(action: string, ms: number, { blocking = false } = {}) {
    const startedMs = performance.now();
    const response = await fetch(
      `${api.WHISKRANK_OPENWHISK_URL}/api/v1/namespaces/_/actions/${action}?blocking=${blocking}`,
      {
        method: 'POST',
        headers: {
          authorization: `Basic ${btoa(api.WHISKRANK_OPENWHISK_AUTH!)}`,
          'content-type': 'application/json',
        },
        body: JSON.stringify({ ms }),
        signal: AbortSignal.timeout(HTTP_TIMEOUT_MS + 10_000),
      },
    );
    // The HTTP server's own timeout comes as plain text.
    const { activationId: callId } = await response.json().catch(() => ({}));
    return { status: response.status, callId, acknowledgedMs: performance.now() - startedMs };
  }

  const untilHeld = (count: number) =>
    eventually(async () => expect((await testbed.agentStatus()).heldCalls).toBe(count), 5000);

  /** Waits until each has run, exactly once, and gives their `placed` events. */
  async function placementsOf(...calls: { callId: string }[]) {
    const callIds = calls.map(({ callId }) => callId);
    const ran = await invokersThatRan(testbed, callIds);
    const placed = await placements(testbed);
    const events = callIds.map((id) => placed.get(id)!);
    expect(events.map(({ invoker }) => invoker)).toEqual(ran);
    return events;
  }

  describe('holding', () => {
    beforeAll(async () => {
      const { wsk, folder, untilTheAgentPlaces } = clusterNow();
      testbed = clusterNow().testbed;
      const override = join(folder, 'throttle.json');
      const environment = { LIMITS_ACTIONS_INVOKES_CONCURRENT: `${CONCURRENT_LIMIT}` };
      writeFileSync(override, JSON.stringify({ services: { controller: { environment } } }));
      variables = {
        COMPOSE_FILE: ['docker-compose.yml', override].join(delimiter),
        WHISKRANK_MAX_HOLD_MS: `${MAX_HOLD_MS}`,
      };
      await testbed.up({ ...variables, WHISKRANK_POLICY: 'hiku-hold' });
      await untilTheAgentPlaces();
      api = await testbed.replayVariables();
      for (const name of ACTIONS) await wsk.create(name, SLOW_STARTER, '--timeout', '120000');
      await Promise.all(
        ACTIONS.map((name) => wsk.invoke(name, { ms: name === 'hanging' ? 10 : 500 })),
      );
      await eventually(async () => {
        const { outcomes } = await testbed.trajectories();
        const learned = [...outcomes.values()].map(({ action }) => action.split('/')[1]);
        expect(learned).toEqual(expect.arrayContaining(ACTIONS));
      });
    });

    it('sends a call to the container that frees, and acknowledges it only then', async () => {
      const first = await fire('released', 2000);
      const second = await fire('released', 0);
      const [running, held] = await placementsOf(first, second);
      say(`Held ${held.waitedMs} ms, acknowledged after ${Math.round(second.acknowledgedMs)} ms`);
      expect(held).toMatchObject({ fallback: null, invoker: running.invoker });
      expect(held.waitedMs).toBeGreaterThan(1000);
      expect(second.acknowledgedMs).toBeGreaterThanOrEqual(held.waitedMs - 1);
      const { annotations } = await eventually(() => clusterNow().wsk.activation(second.callId));
      const notes = Object.fromEntries(annotations.map(({ key, value }) => [key, value]));
      expect(notes.initTime).toBeUndefined();
      expect(notes.waitTime).toBeGreaterThanOrEqual(held.waitedMs - 1);
    });

    it('lets a call go early when the warm call before it hangs', async () => {
      const first = await fire('hanging', MAX_HOLD_MS + 3000);
      const [, held] = await placementsOf(first, await fire('hanging', 0));
      say(`Held ${held.waitedMs} ms of ${MAX_HOLD_MS} behind a call that hangs`);
      expect(held.fallback).toBeNull();
      expect(held.waitedMs).toBeGreaterThan(500);
      expect(held.waitedMs).toBeLessThan(MAX_HOLD_MS - 1500);
    });

    it('lets a call go at the limit when no container frees', async () => {
      // A new version starts cold, and a cold call is never taken to hang.
      await clusterNow().wsk.create('bounded', SLOW_STARTER, '--timeout', '120000');
      const first = await fire('bounded', MAX_HOLD_MS + 3000);
      // By now its container should free sooner than another could start.
      await sleep(3000);
      const [, held] = await placementsOf(first, await fire('bounded', 0));
      say(`Held ${held.waitedMs} ms of ${MAX_HOLD_MS}; fallback ${held.fallback}`);
      expect(Math.abs(held.waitedMs - MAX_HOLD_MS)).toBeLessThan(1500);
    });

    it('gives a held blocking call that outlasts the wait its 202, and no HTTP timeout', async () => {
      const first = await fire('blocked', MAX_HOLD_MS + 3000);
      const second = await fire('blocked', RESULT_WAIT_MS + 2000, { blocking: true });
      expect(second.status).toBe(202);
      const [, held] = await placementsOf(first, second);
      say(`Held ${held.waitedMs} ms, answered after ${Math.round(second.acknowledgedMs)} ms`);
      expect(held.waitedMs).toBeGreaterThan(1000);
      expect(held.waitedMs).toBeLessThan(HTTP_TIMEOUT_MS - RESULT_WAIT_MS);
    });

    it("counts held calls against the namespace's throttle", async () => {
      const first = await fire('throttled', 5000);
      const waiting = [];
      for (let held = 1; held < CONCURRENT_LIMIT; held++) {
        waiting.push(fire('throttled', 0));
        await untilHeld(held);
      }
      expect((await fire('throttled', 0)).status).toBe(429);
      await placementsOf(first, ...(await Promise.all(waiting)));
      await eventually(async () => expect((await fire('increment', 0)).status).toBe(202));
    });

    it('places the held calls when the agent freezes', async () => {
      const first = await fire('orphaned', MAX_HOLD_MS);
      const waiting = [fire('orphaned', 0), fire('orphaned', 0)];
      await untilHeld(2);
      await testbed.compose(['pause', 'agent']);
      const calls = await Promise.all(waiting).finally(() => testbed.compose(['unpause', 'agent']));
      const [, ...orphans] = await placementsOf(first, ...calls);
      expect(orphans.map(({ fallback }) => fallback)).toEqual(['agent-silent', 'agent-silent']);
    });

    it('works for the network too, which keeps what the last agent learned', async () => {
      await testbed.up({ ...variables, WHISKRANK_POLICY: 'whiskrank-hold' });
      await clusterNow().untilTheAgentPlaces();
      await clusterNow().wsk.invoke('learned', { ms: 500 });
      // The result comes before the container is free, since its logs are collected in between.
      await eventually(async () => {
        const { invokers } = await testbed.agentStatus();
        expect(invokers.filter(({ callsInFlight }) => callsInFlight > 0)).toEqual([]);
      });
      const burst = await Promise.all([1, 2, 3].map(() => fire('learned', 500)));
      const placed = await placementsOf(...burst);
      say(`whiskrank-hold held for ${placed.map(({ waitedMs }) => waitedMs)} ms`);
      expect(placed.map(({ fallback }) => fallback)).toEqual([null, null, null]);
      expect(Math.max(...placed.map(({ waitedMs }) => waitedMs))).toBeGreaterThan(300);
    });
  });
}
