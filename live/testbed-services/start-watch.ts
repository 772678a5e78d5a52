import { pause } from '../../adapters/process/pause';
import { InputError } from '../../lib/input-error';
import type { Engine, ServiceContainer } from './engine';
import { causeIn, showsRefusedRun } from './log-cause';
import { StallClock } from './stall-clock';

const LIMITS: StartLimits = {
  pollMs: 1000,
  // OpenWhisk waits a minute before it tests an invoker again whose first test was too slow.
  stallMs: 70_000,
  refusedStallMs: 20_000,
  // The controller lists an invoker as up for 10 s after the last ping of its previous run.
  settleMs: 11_000,
  totalMs: 600_000,
};
const MAX_RESTARTS = 2;
/** What `docker stop` and `docker kill` leave. Such a service may have been stopped on purpose. */
const STOPPED_CODES = [0, 137, 143];

export interface StartLimits {
  readonly pollMs: number;
  readonly stallMs: number;
  /** Holds instead where Docker has refused to run a container, which waiting does not mend. */
  readonly refusedStallMs: number;
  /**
   * How long a container without a health check must run to count as working, and how long one must
   * stay stopped to count as failed, since a restart stops it too.
   */
  readonly settleMs: number;
  readonly totalMs: number;
}

export interface Lack {
  readonly problem: string;
  readonly service: string;
  /** Only these of the service's containers are awaited. */
  readonly replicas: readonly number[];
  /** Whether waiting is known to mend it, even if those containers sleep. */
  readonly isMending: boolean;
}

export interface Start {
  /** Compose must have started them. Each is awaited until it is healthy, or has settled. */
  readonly services: readonly string[];
  /** What else is awaited once they are healthy, if anything. */
  readonly lacking?: () => Promise<Lack | undefined>;
  /** They are kept out of any line that is quoted from a log. */
  readonly secrets: readonly string[];
}

interface Wait {
  readonly problem: string;
  readonly awaited: ServiceContainer[];
  readonly isMending?: boolean;
}

/** By the wall clock, which Docker's times are of. */
interface Times {
  /** When the watch began. */
  readonly beganAtMs: number;
  /** A start or a stop before this has settled. */
  readonly settledBeforeMs: number;
}

type Watched = Pick<Engine, 'containers' | 'isActive' | 'log'>;

/** Waits until the services work or `signal` comes. Throws the cause as soon as one cannot work. */
export async function awaitStart(
  engine: Watched,
  start: Start,
  signal: AbortSignal,
  limits = LIMITS,
): Promise<void> {
  const fail = async (summary: string, suspects: ServiceContainer[]): Promise<never> => {
    const cause = causeIn(await logsOf(engine, suspects), start.secrets);
    throw new InputError(`${summary}: ${cause ?? 'its log shows no error'}`);
  };
  const clock = new StallClock();
  const beganAtMs = Date.now();
  const deadlineMs = performance.now() + limits.totalMs;
  do {
    const times = { beganAtMs, settledBeforeMs: Date.now() - limits.settleMs };
    const all = (await engine.containers()).filter((one) => start.services.includes(one.service));
    for (const container of all) {
      const failure = failureOf(container, times);
      if (failure) return fail(`${container.service} ${failure}`, [container]);
    }
    const wait = await whatIsAwaited(all, start, times);
    if (!wait) return;
    const { problem, awaited, isMending } = wait;
    const running = awaited.filter(({ status }) => status === 'running');
    const activeIds = isMending ? running.map(({ id }) => id) : await activeIdsOf(engine, running);
    clock.add({ atMs: performance.now(), awaited: problem, activeIds });
    const isStuck =
      clock.stalledMs >= limits.stallMs ||
      (clock.stalledMs >= limits.refusedStallMs &&
        showsRefusedRun(await logsOf(engine, awaited, beganAtMs)));
    if (isStuck) return fail(`stuck while ${problem}`, awaited);
    if (performance.now() >= deadlineMs) return fail(`out of time while ${problem}`, awaited);
  } while (await pause(limits.pollMs, signal));
}

function failureOf(container: ServiceContainer, times: Times): string | undefined {
  const { status, exitCode, ranOutOfMemory, restarts, finishedAtMs } = container;
  if (restarts >= MAX_RESTARTS && isStarting(container, times)) return 'keeps restarting';
  if (status === 'dead') return 'is dead';
  if (status !== 'exited') return undefined;
  if (ranOutOfMemory) return 'ran out of memory';
  if (!STOPPED_CODES.includes(exitCode)) return 'exited';
  const staysStopped = hasStoppedInWatch(container, times) && finishedAtMs < times.settledBeforeMs;
  return staysStopped ? `stopped with code ${exitCode}` : undefined;
}

function isStarting({ status, health, startedAtMs }: ServiceContainer, times: Times): boolean {
  if (status !== 'running') return status === 'restarting';
  return health === undefined ? startedAtMs > times.settledBeforeMs : health === 'starting';
}

function hasStoppedInWatch({ status, finishedAtMs }: ServiceContainer, times: Times): boolean {
  return status === 'exited' && finishedAtMs >= times.beganAtMs;
}

async function whatIsAwaited(
  all: ServiceContainer[],
  { lacking }: Start,
  times: Times,
): Promise<Wait | undefined> {
  const unready = all.filter(
    (one) =>
      isStarting(one, times) ||
      hasStoppedInWatch(one, times) ||
      (one.status === 'running' && one.health === 'unhealthy'),
  );
  if (unready.length > 0) {
    const services = [...new Set(unready.map(({ service }) => service))].sort();
    const verb = services.length === 1 ? 'is' : 'are';
    return { problem: `${services.join(' and ')} ${verb} not healthy`, awaited: unready };
  }
  const lack = await lacking?.();
  if (!lack) return undefined;
  const { problem, service, replicas, isMending } = lack;
  const awaited = all.filter((one) => one.service === service && replicas.includes(one.replica));
  return { problem, awaited, isMending };
}

async function logsOf(
  engine: Watched,
  containers: ServiceContainer[],
  sinceMs?: number,
): Promise<string> {
  const logs = containers.map((one) => engine.log(one, sinceMs).catch(() => ''));
  return (await Promise.all(logs)).join('\n');
}

async function activeIdsOf(engine: Watched, containers: ServiceContainer[]): Promise<string[]> {
  // An engine that cannot list threads must not make a slow start look stuck.
  const areActive = await Promise.all(
    containers.map((one) => engine.isActive(one).catch(() => true)),
  );
  return containers.filter((_, at) => areActive[at]).map(({ id }) => id);
}
