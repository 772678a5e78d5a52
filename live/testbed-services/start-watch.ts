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
  totalMs: 600_000,
};
const MAX_RESTARTS = 2;
/** What `docker stop` and `docker kill` leave. Such a service was stopped on purpose. */
const STOPPED_CODES = [0, 137, 143];

export interface StartLimits {
  readonly pollMs: number;
  readonly stallMs: number;
  /** Holds instead where Docker has refused to run a container, which waiting does not mend. */
  readonly refusedStallMs: number;
  readonly totalMs: number;
}

export interface Start {
  /** Compose must have started them. Each is awaited until it passes any health check it has. */
  readonly services: readonly string[];
  /** What else is awaited once they are healthy, if anything. */
  readonly lacking?: () => Promise<{ service: string; problem: string } | undefined>;
  /** They are kept out of any line that is quoted from a log. */
  readonly secrets: readonly string[];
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
  const deadlineMs = performance.now() + limits.totalMs;
  do {
    const all = (await engine.containers()).filter((one) => start.services.includes(one.service));
    for (const container of all) {
      const failure = failureOf(container);
      if (failure) return fail(`${container.service} ${failure}`, [container]);
    }
    const { problem, awaited } = await whatIsAwaited(all, start);
    if (problem === undefined) return;
    const activeIds = await activeIdsOf(engine, awaited);
    clock.add({ atMs: performance.now(), awaited: problem, activeIds });
    const isStuck =
      clock.stalledMs >= limits.stallMs ||
      (clock.stalledMs >= limits.refusedStallMs && showsRefusedRun(await logsOf(engine, awaited)));
    if (isStuck) return fail(`stuck while ${problem}`, awaited);
    if (performance.now() >= deadlineMs) return fail(`out of time while ${problem}`, awaited);
  } while (await pause(limits.pollMs, signal));
}

function failureOf(container: ServiceContainer): string | undefined {
  const { status, health, exitCode, ranOutOfMemory, restarts } = container;
  if (restarts >= MAX_RESTARTS && (status === 'restarting' || health === 'starting')) {
    return 'keeps restarting';
  }
  if (status !== 'exited') return undefined;
  if (ranOutOfMemory) return 'ran out of memory';
  return STOPPED_CODES.includes(exitCode) ? undefined : 'exited';
}

async function whatIsAwaited(
  all: ServiceContainer[],
  { lacking }: Start,
): Promise<{ problem?: string; awaited: ServiceContainer[] }> {
  const unready = all.filter(
    ({ status, health = 'healthy' }) =>
      status === 'restarting' || (status === 'running' && health !== 'healthy'),
  );
  if (unready.length > 0) {
    const services = [...new Set(unready.map(({ service }) => service))].sort();
    const verb = services.length === 1 ? 'is' : 'are';
    return { problem: `${services.join(' and ')} ${verb} not healthy`, awaited: unready };
  }
  const lack = await lacking?.();
  return { problem: lack?.problem, awaited: all.filter((one) => one.service === lack?.service) };
}

async function logsOf(engine: Watched, containers: ServiceContainer[]): Promise<string> {
  return (await Promise.all(containers.map((one) => engine.log(one).catch(() => '')))).join('\n');
}

async function activeIdsOf(engine: Watched, containers: ServiceContainer[]): Promise<string[]> {
  // An engine that cannot list threads must not make a slow start look stuck.
  const areActive = await Promise.all(
    containers.map((one) => engine.isActive(one).catch(() => true)),
  );
  return containers.filter((_, at) => areActive[at]).map(({ id }) => id);
}
