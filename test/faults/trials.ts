import { SwapOrders } from '../../adapters/redis/swap-orders';
import { orderFor } from '../../core/protocol/swap';
import { DEFAULT_POLICY } from '../../core/registry/policies';
import { say } from '../../benchmarks/support/processes';
import { linearModel } from '../support/linear-model';
import type { Fault, Scene } from './fault';
import * as invariants from './invariants';
import type { Call } from './load';
import { until, type Rig } from './rig';
import type { Row } from './table';
import { INVOKERS } from './target';
import { KEYS } from './wire';

/** It holds every call that would queue. The shipped model may rightly judge that none should wait. */
const HOLDING_MODEL = linearModel(
  { must_queue: -10, warm: 1, calls_per_core: -1 },
  { must_queue: 1, bias: -0.5 },
);
export const HOLDING_POLICY = 'patient.onnx-hold';
/** It never holds. */
export const RULE_POLICY = 'hiku';
/** The guard would rightly ban a network that holds a call of 20 ms for seconds. */
const UNGUARDED = { exploration: 0, guarded: false };
const MIN_HELD_CALLS = 2;
/** An invoker that evicts a short container for a long one exceeds its memory, and then has two. */
const BURST_CALLS = 2 * INVOKERS + MIN_HELD_CALLS;

/** Runs one fault under load, and then checks what must hold after any fault. */
export class Trials {
  constructor(
    private readonly rig: Rig,
    private readonly rows: Row[],
  ) {}

  /** Makes the containers, and teaches the agent how long each action runs. */
  async warmUp(): Promise<void> {
    const { rig } = this;
    await rig.reset(false);
    for (const action of ['short', 'long', 'long'] as const) {
      const calls = Array.from({ length: INVOKERS }, () => rig.load.send(action));
      await rig.load.stop();
      expect(calls.map(({ reply }) => reply!.kind)).toEqual(calls.map(() => 'accepted'));
      await invariants.expectAgentsIdle(rig);
    }
  }

  async run(name: string, fault: Fault, policy: string, holding: boolean): Promise<void> {
    try {
      await this.attempt(name, fault, policy, holding);
    } catch (error) {
      say(`${name} failed.\n${await this.rig.target.logs()}`);
      throw error;
    } finally {
      await this.rig.load.stop();
    }
  }

  private async attempt(
    name: string,
    fault: Fault,
    policy: string,
    holding: boolean,
  ): Promise<void> {
    const { rig } = this;
    await rig.reset(fault.hasStandby ?? false);
    const agent = await rig.activeAgent();
    if ((await rig.status(agent)).policy !== policy) await this.swapTo(policy);

    const startedAtMs = performance.now();
    rig.load.start();
    await invariants.untilModelInCharge(rig, startedAtMs);
    const before = await rig.metrics();
    const held = holding ? await this.holdCalls() : [];
    const faultAtMs = performance.now();
    const row: Partial<Row> = {};
    const laterChecks: (() => Promise<void>)[] = [];
    const scene: Scene = {
      rig,
      agent,
      held,
      afterwards: (check) => void laterChecks.push(check),
      untilTakeover: async () =>
        void (row.takeover = await invariants.untilTakeover(rig, faultAtMs)),
      untilCounted: (...labels) =>
        until(async () => {
          const now = await rig.metrics();
          const uncounted = labels.filter((label) => !(now[label]! > (before[label] ?? 0)));
          expect(uncounted).toEqual([]);
        }),
    };
    await fault.run(scene);
    const repairedAtMs = performance.now();
    const recovery = await invariants.untilModelInCharge(rig, repairedAtMs);
    for (const check of laterChecks) await check();
    await rig.load.stop();
    await invariants.expectAgentsIdle(rig);

    const calls = rig.load.sentSince(startedAtMs);
    const waits = await invariants.waitsOf(rig, calls);
    this.rows.push({ ...row, name, calls: calls.length, recovery, waits });
    const isExcused = (call: Call) =>
      fault.stopsController && call.repliedAtMs! >= faultAtMs && call.sentAtMs < repairedAtMs;
    const refused = calls.filter(({ callId }) => !callId);
    expect(refused.filter((call) => !isExcused(call))).toEqual([]);
    if (fault.stopsController) expect(refused).not.toEqual([]);
    await invariants.expectEachDispatchedOnce(rig, calls);
    if (holding) await this.expectHeldThrough(held, calls, faultAtMs);
    if (rig.target.gaugeAgeMs === 0) await invariants.expectControllerIdle(rig);
    expect((await rig.status(await rig.activeAgent())).policy).toBe(policy);
    if (policy === RULE_POLICY) expect(waits.held).toEqual([]);
    invariants.expectBoundedWaits(rig, waits);
    invariants.expectWithin('the recovery', recovery, invariants.RECOVERY_BOUND_MS);
    if (row.takeover) {
      invariants.expectWithin('the take-over', row.takeover, invariants.TAKEOVER_BOUND_MS);
    }
  }

  private async swapTo(policy: string): Promise<void> {
    const orders = new SwapOrders(this.rig.wire.redis, KEYS);
    if (policy !== HOLDING_POLICY) return orders.place(orderFor(DEFAULT_POLICY, policy));
    const network = { onnxBase64: Buffer.from(HOLDING_MODEL).toString('base64'), holds: true };
    await orders.place({ ...orderFor(DEFAULT_POLICY, policy, network), trial: UNGUARDED });
  }

  /** Sends more long calls than fit, and returns once the plugin has been asked to hold some. */
  private holdCalls(): Promise<string[]> {
    const { load, wire, target } = this.rig;
    return until(() => {
      const fromMs = performance.now();
      for (let sent = 0; sent < BURST_CALLS; sent++) load.send('long');
      return until(() => {
        const held = wire.heldSince(fromMs);
        expect(held.length).toBeGreaterThanOrEqual(MIN_HELD_CALLS);
        return held;
      }, BURST_CALLS * target.longCallMs);
    });
  }

  /** Some were still waiting as the fault began, and all went to an invoker, reply or no reply. */
  private async expectHeldThrough(held: string[], calls: Call[], faultAtMs: number): Promise<void> {
    const repliedBefore = calls.filter(({ repliedAtMs }) => repliedAtMs! < faultAtMs);
    expect(held.filter((id) => !repliedBefore.some(({ callId }) => callId === id))).not.toEqual([]);
    const dispatched = (await this.rig.target.dispatches()).map(({ activationId }) => activationId);
    expect(dispatched.filter((id) => held.includes(id)).sort()).toEqual([...held].sort());
  }
}
