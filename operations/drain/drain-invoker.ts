import { changeDrain } from '../../adapters/redis/drains';
import type { Redis } from '../../adapters/redis/redis';
import type { Drain } from '../../core/protocol/drains';
import type { RedisKeys } from '../../core/protocol/redis-keys';
import { CONFIRM_WITHIN_MS } from '../../core/protocol/reports';
import { InputError } from '../../lib/input-error';
import { printable } from '../../lib/printable';
import { sum } from '../../lib/statistics';
import { DrainWatch, silenceOf, type Sighting } from './drain-watch';

/** An invoker acknowledges a call before it has stored the call's record. */
const QUIET_MS = 2000;

export interface DrainOptions {
  /** The longest wait for its actions to be warmed elsewhere. */
  readonly warmMs: number;
  /** The longest wait for its calls to end. */
  readonly timeoutMs: number;
  /** How long a call that a restarted controller has forgotten may still run. */
  readonly longestCallMs: number;
  /** The calls that may be left with no invoker, as a report's `onlyFor` names them. */
  readonly despite: readonly string[];
  readonly tell: (progress: string) => void;
}

/**
 * Takes an invoker out of service, and returns when it is safe to stop. If this is interrupted, the
 * controllers finish the drain by themselves.
 */
export async function drainInvoker(
  redis: Redis,
  keys: RedisKeys,
  id: number,
  options: DrainOptions,
): Promise<void> {
  const watch = await DrainWatch.open(redis, keys, id);
  const change = changeDrain.bind(undefined, redis, keys, id);
  let before: Drain | undefined;
  const order = await change((old, nowMs) => {
    before = old;
    if (old && old.phase !== 'returning') return old;
    // The time to confirm it is added, so that a drain which is refused has moved no call.
    const untilMs = nowMs + 2 * CONFIRM_WITHIN_MS + options.warmMs;
    return { id, phase: 'leaving', sinceMs: nowMs, untilMs };
  });
  const isOurs = (drain: Drain | undefined): boolean =>
    drain?.sinceMs === order!.sinceMs && drain.phase !== 'returning';

  const refusal = refusalOf(await watch.until(() => true, CONFIRM_WITHIN_MS), options);
  if (refusal) {
    await change((now) => (isOurs(now) ? before : now));
    const state = before === order ? `is still ${order!.phase}` : 'was not drained';
    throw new InputError(`invoker ${id} ${state}: ${refusal}`);
  }
  if (order!.phase === 'leaving' && options.warmMs > 0) await awaitMoves(watch, id, options);
  const closed = await change((now) =>
    isOurs(now) ? { ...order!, phase: 'drained', untilMs: 0 } : now,
  );
  if (!isOurs(closed)) throw new InputError(`another command has undrained invoker ${id}`);
  await awaitCalls(watch, id, options);
}

function refusalOf(sighting: Sighting, { despite }: DrainOptions): string | undefined {
  const { reports, silent } = sighting;
  if (silent.length > 0) return silenceOf(sighting);
  if (reports.every(({ status }) => status === null)) return 'no controller has heard of it';
  const roles = [...new Set(reports.flatMap(({ onlyFor }) => onlyFor))];
  if (roles.every((role) => despite.includes(role))) return undefined;
  return printable(
    `no other invoker is ready for ${roles.map(callsText).join(' or ')}, so those would fail ` +
      `while it is stopped; to accept that, add --despite ${roles.join(',')}`,
  );
}

function callsText(role: string): string {
  if (role.startsWith('tag:')) return `actions that require the ${role.replace(':', ' ')}`;
  if (role === 'large') return 'the actions that need most memory';
  return role === 'managed' ? 'ordinary actions' : 'blackbox (Docker) actions';
}

async function awaitMoves(watch: DrainWatch, id: number, options: DrainOptions): Promise<void> {
  const { warmMs, tell } = options;
  const leftOf = ({ agents }: Sighting): number | undefined => {
    const active = agents.find(({ isLive, role }) => isLive && role === 'active');
    return active?.moves ? active.moves.find((move) => move.id === id)?.actionsLeft : 0;
  };
  let hasTold = false;
  const isDone = (sighting: Sighting): boolean => {
    const left = leftOf(sighting);
    if (left && !hasTold) tell(`Warming ${left} of invoker ${id}'s actions elsewhere.`);
    hasTold ||= Boolean(left);
    return left === 0;
  };
  const left = leftOf(await watch.until(isDone, warmMs, 0));
  if (left) tell(`${left} of its actions were not warmed in time, and will start cold.`);
}

async function awaitCalls(watch: DrainWatch, id: number, options: DrainOptions): Promise<void> {
  const callsOf = ({ reports }: Sighting): number =>
    sum(reports.map(({ callsInFlight }) => callsInFlight));
  const isClosed = ({ reports, silent }: Sighting): boolean =>
    silent.length === 0 && reports.every(({ phase }) => phase === 'drained');
  const unsureMsOf = ({ countedForMs }: Sighting): number => options.longestCallMs - countedForMs;
  const isIdle = (sighting: Sighting): boolean =>
    isClosed(sighting) && callsOf(sighting) === 0 && unsureMsOf(sighting) <= 0;
  const doubtOf = (sighting: Sighting): string =>
    'a controller has lately started or stopped, and a call from before then may run for ' +
    `${Math.ceil(unsureMsOf(sighting) / 1000)} s more (see --longest-call-seconds)`;

  let sighting = await watch.until(isClosed, CONFIRM_WITHIN_MS);
  if (isClosed(sighting)) {
    options.tell(`Invoker ${id} gets no more calls, and has ${callsOf(sighting)} in flight.`);
  }
  if (unsureMsOf(sighting) > 0) options.tell(`Waiting, since ${doubtOf(sighting)}.`);
  if (!isIdle(sighting)) sighting = await watch.until(isIdle, options.timeoutMs, 0);
  if (isIdle(sighting)) sighting = await watch.until(isIdle, CONFIRM_WITHIN_MS, QUIET_MS);
  // Another invoker may have failed meanwhile, and left this one the last.
  const refusal = refusalOf(sighting, options);
  if (!refusal && isIdle(sighting)) return;
  if (!refusal && !isClosed(sighting))
    throw new InputError(`another command has undrained invoker ${id}`);
  const calls = callsOf(sighting);
  const problem =
    refusal ?? (calls > 0 ? `it still has ${calls} calls in flight` : doubtOf(sighting));
  throw new InputError(`invoker ${id} is drained, but not safe to stop: ${problem}`);
}
