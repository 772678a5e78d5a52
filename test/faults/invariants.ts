import { setTimeout as sleep } from 'node:timers/promises';
import type { Call } from './load';
import { until, type Rig } from './rig';
import { DEADLINE_MS, HOLD_LIMIT_MS, INVOKER_MEMORY_MB, INVOKERS } from './target';

export const RECOVERY_BOUND_MS = 5000;
export const TAKEOVER_BOUND_MS = 2000;
/** One answered probe of an open breaker is not yet a recovery. */
const IN_CHARGE = 'M'.repeat(8);

/** A measured time, and how much of it this machine was stalled. */
export interface Span {
  readonly ms: number;
  readonly stalledMs: number;
}

export interface Waits {
  readonly held: Span[];
  readonly unheld: Span[];
}

function spanOf({ stalls }: Rig, fromMs: number, toMs: number): Span {
  return { ms: Math.round(toMs - fromMs), stalledMs: Math.round(stalls.withinMs(fromMs, toMs)) };
}

export function expectWithin(what: string, span: Span, boundMs: number): void {
  if (span.ms - span.stalledMs <= boundMs) return;
  throw new Error(
    `${what} took ${span.ms} ms, ${span.stalledMs} of them stalled; the bound is ${boundMs} ms`,
  );
}

/** A letter for each call: M if the model placed it, T for a timeout, and a dash for the rest. */
function marksOf({ wire }: Rig, calls: Call[]): string {
  const reasons = calls.map(({ callId }) => wire.placements.get(callId!)?.fallback);
  return reasons.map((why) => (why === null ? 'M' : why === 'timeout' ? 'T' : '-')).join('');
}

/** From then until the plugin got the first of several calls in a row that the model placed. */
export function untilModelInCharge(rig: Rig, fromMs: number): Promise<Span> {
  return until(() => {
    const calls = rig.load.sentSince(fromMs);
    const marks = marksOf(rig, calls);
    const first = calls[marks.indexOf(IN_CHARGE)];
    if (!first?.reply) throw new Error(`the model is not in charge: ${marks}`);
    const { waitedMs } = rig.wire.placements.get(first.callId!)!;
    return spanOf(rig, fromMs, Math.max(first.sentAtMs, first.repliedAtMs! - waitedMs));
  });
}

/** Counts from the last call that the old agent placed, as a fault takes a moment to land. */
export async function untilTakeover(rig: Rig, faultAtMs: number): Promise<Span> {
  await until(async () => expect(await rig.statuses()).toMatchObject([{ role: 'active' }]));
  const calls = rig.load.sentSince(faultAtMs);
  const marks = await until(() => {
    expect(marksOf(rig, calls)).toContain('T');
    return marksOf(rig, calls);
  });
  const lastRun = marks.slice(0, marks.lastIndexOf('T')).lastIndexOf(IN_CHARGE);
  const missed = lastRun < 0 ? marks.search(/[^M]/) : lastRun + IN_CHARGE.length;
  const { sentAtMs } = calls[missed]!;
  const { ms } = await untilModelInCharge(rig, sentAtMs);
  return spanOf(rig, calls[missed - 1]?.sentAtMs ?? faultAtMs, sentAtMs + ms);
}

/**
 * An accepted call is dispatched exactly once. Only a controller that is down may refuse one, and
 * that call is dispatched once at most.
 */
export async function expectEachDispatchedOnce(rig: Rig, calls: Call[]): Promise<void> {
  expect(calls.length).toBeGreaterThan(0);
  await until(async () => {
    const sent = new Map<number | undefined, string[]>();
    for (const { activationId, content } of await rig.target.dispatches()) {
      sent.set(content?.serial, [...(sent.get(content?.serial) ?? []), activationId]);
    }
    const wrong = calls
      .map((call) => ({ ...call, dispatches: sent.get(call.serial) ?? [] }))
      .filter(({ callId, dispatches }) =>
        callId ? dispatches.join() !== callId : dispatches.length > 1,
      );
    expect(wrong).toEqual([]);
  });
}

/**
 * By the plugin's `placed` event where Redis got one, else by the dispatch, and else by the reply.
 * OpenWhisk replies only after Kafka has, which takes seconds on a host busy with cold starts.
 */
export async function waitsOf(rig: Rig, calls: Call[]): Promise<Waits> {
  const dispatches = new Map((await rig.target.dispatches()).map((one) => [one.activationId, one]));
  const waits: Waits = { held: [], unheld: [] };
  for (const { callId, sentAtMs, repliedAtMs } of calls) {
    if (!callId) continue;
    const whole = spanOf(rig, sentAtMs, dispatches.get(callId)?.atMs ?? repliedAtMs!);
    const placed = rig.wire.placements.get(callId);
    const ms = Math.round(placed?.waitedMs ?? whole.ms);
    const wait = { ms, stalledMs: Math.min(ms, whole.stalledMs) };
    const mayBeUnheardHold = rig.wire.wasDeafAt(sentAtMs) && placed?.fallback === null;
    waits[rig.wire.holds.has(callId) || mayBeUnheardHold ? 'held' : 'unheld'].push(wait);
  }
  return waits;
}

export function expectBoundedWaits(rig: Rig, { held, unheld }: Waits): void {
  const { slackMs } = rig.target;
  for (const wait of unheld) expectWithin('a call', wait, DEADLINE_MS + slackMs);
  for (const wait of held) expectWithin('a held call', wait, HOLD_LIMIT_MS + slackMs);
}

/** Of the standby too. Call it with the load stopped. */
export async function expectAgentsIdle(rig: Rig): Promise<void> {
  const invoker = { callsInFlight: 0, unreservedMb: INVOKER_MEMORY_MB };
  const idle = { heldCalls: 0, invokers: Array(INVOKERS).fill(invoker) };
  expect(rig.agents).not.toEqual([]);
  await until(async () => expect(await rig.statuses()).toMatchObject(rig.agents.map(() => idle)));
}

export async function expectControllerIdle(rig: Rig): Promise<void> {
  await sleep(rig.target.gaugeAgeMs);
  const idle = { activationsInflight_counter: 0, memoryInflight_counter: 0, 'internal-error': 0 };
  await until(async () => expect(await rig.metrics()).toMatchObject(idle));
}
