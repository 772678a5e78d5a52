import { OpenWhiskApi } from '../../adapters/openwhisk/api';
import { pollUntil } from '../../adapters/process/pause';
import type { Redis } from '../../adapters/redis/redis';
import { SwapOrders } from '../../adapters/redis/swap-orders';
import type { RealRun } from '../../core/episodes/real-run';
import type { RedisKeys } from '../../core/protocol/redis-keys';
import type { AgentReport } from '../../core/protocol/reports';
import { orderFor, type SwapOrder } from '../../core/protocol/swap';
import { FPC, STOCK } from '../../core/registry/openwhisk-schedulers';
import { InputError, messageOf } from '../../lib/input-error';
import { sum } from '../../lib/statistics';
import type { Scenario } from '../../workloads/scenario';
import type { Plan } from '../replay/plan';
import { connectCluster, type ClusterClients } from '../replay/replay';
import { clockWarnings } from './clock-skew';
import { planJvmWarmUp } from './jvm-warm-up';
import { runLiveEpisode, type LiveEpisode, type PlayedCalls } from './live-episode';
import { checkSameCluster } from './preflight';
import { RunObserver } from './run-observer';
import type { OpenWhiskSchedulerName, Testbed } from './testbed';

const MAX_ATTEMPTS = 4;
const HEALTH_TIMEOUT_MS = 5 * 60_000;
const KEEPER_TIMEOUT_MS = 20_000;

export const AS_IN_SERVICE = { exploration: 0, guarded: true };
const WARM_UP_RULE = {
  name: 'least-connections',
  network: null,
  trial: { ...AS_IN_SERVICE, containers: STOCK },
};
const JVM_WARM_UP_RULE = { ...WARM_UP_RULE, name: 'hashing' };

export type Contender =
  OpenWhiskSchedulerName | Required<Pick<SwapOrder, 'name' | 'network' | 'trial'>>;

export interface TrialResult extends RealRun {
  /** The agent's trajectory records of these calls. */
  readonly lines: readonly string[];
}

/**
 * Runs policies on a testbed, each on a cold cluster. `close` puts back the policy that was in
 * service before.
 */
export class Trials {
  /** Warnings of clock skew, by invoker. */
  readonly warnings = new Map<number, string>();
  private isClosed = false;
  /** The controllers whose JVMs, and whose invokers', have been warmed since they started. */
  private readonly warmed = new Set<OpenWhiskSchedulerName | 'plugin'>();

  /** The caller must make sure that nothing else uses the testbed. */
  static async open(
    testbed: Testbed,
    { redis, keys }: { redis: Redis; keys: RedisKeys },
    scenario: Scenario,
    log: (line: string) => void,
  ): Promise<Trials> {
    const orders = new SwapOrders(redis, keys);
    const cluster = await connectCluster(testbed.cluster);
    const agent = await orders.activeAgent();
    if (agent.usableInvokers !== invokersOf(scenario)) {
      throw new InputError(
        `the testbed has ${agent.usableInvokers} healthy invokers, and the scenario ${invokersOf(scenario)}`,
      );
    }
    await checkSameCluster(cluster, redis, keys);
    return new Trials(testbed, orders, scenario, log, cluster, await orders.beginTrials(agent));
  }

  private constructor(
    readonly testbed: Testbed,
    private readonly orders: SwapOrders,
    private readonly scenario: Scenario,
    private readonly log: (line: string) => void,
    private readonly cluster: ClusterClients,
    private readonly beforeTrials: SwapOrder,
  ) {}

  /** Like `run`, but first warms the contender's JVMs if they are cold. */
  measure(contender: Contender, plan: Plan, homeSeed: number | undefined): Promise<TrialResult> {
    return this.run(contender, plan, homeSeed, () => this.warmJvms(contender));
  }

  /**
   * After a failed attempt, it recovers the testbed and tries again, up to `MAX_ATTEMPTS` attempts
   * in all.
   */
  async run(
    contender: Contender,
    plan: Plan,
    homeSeed: number | undefined,
    beforeAttempt?: () => Promise<void>,
  ): Promise<TrialResult> {
    const episode = { scenario: this.scenario, plan, homeSeed };
    for (let failedAttempts = 0; ; failedAttempts++) {
      const observer = new RunObserver();
      try {
        if (failedAttempts > 0) await this.recover();
        await beforeAttempt?.();
        const played = await this.attempt(contender, episode, observer);
        this.checkClocks(observer);
        return { ...played, failedAttempts, lines: observer.lines };
      } catch (error) {
        if (this.isClosed) throw error;
        if (failedAttempts + 1 === MAX_ATTEMPTS) {
          const reason = `${MAX_ATTEMPTS} attempts in a row failed, the last as ${messageOf(error)}`;
          throw new InputError(`${reason}; mend the testbed, and go on with --resume`);
        }
        this.log(`warning: a run failed, and is tried again: ${messageOf(error)}`);
      } finally {
        observer.stop();
      }
    }
  }

  /**
   * A new `homeSeed` gives the actions new names, under which the agent knows nothing of them. This
   * run lets it learn them before any policy is measured. Returns the number of failed attempts.
   */
  async warmUp(plan: Plan, homeSeed: number | undefined): Promise<number> {
    return (await this.run(WARM_UP_RULE, plan, homeSeed)).failedAttempts;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.orders.place(this.beforeTrials).catch((error: unknown) => {
      this.log(`warning: not tidied up: ${messageOf(error)}`);
    });
  }

  private async warmJvms(contender: Contender): Promise<void> {
    const controller = typeof contender === 'string' ? contender : 'plugin';
    if (this.warmed.has(controller)) return;
    this.log(`warming up the JVMs of ${controller === 'plugin' ? 'the plugin' : controller}`);
    const { scenario } = this;
    const episode = { scenario, plan: planJvmWarmUp(scenario), homeSeed: undefined };
    const observer = new RunObserver();
    const placer = controller === 'plugin' ? JVM_WARM_UP_RULE : controller;
    await this.attempt(placer, episode, observer).finally(() => observer.stop());
    this.warmed.add(controller);
  }

  private async attempt(
    contender: Contender,
    episode: LiveEpisode,
    observer: RunObserver,
  ): Promise<PlayedCalls> {
    const played = await (typeof contender === 'string'
      ? this.playWithoutPlugin(contender, episode, observer)
      : this.playWithPlugin(contender, episode, observer));
    // If an invoker stays away, the failed calls were the testbed's and not the policy's.
    if (played.calls.some(({ failure }) => failure)) await this.awaitHealth();
    return played;
  }

  private async playWithPlugin(
    contender: Exclude<Contender, string>,
    episode: LiveEpisode,
    observer: RunObserver,
  ): Promise<PlayedCalls> {
    await this.reset();
    await this.place({ ...orderFor(this.beforeTrials.replaces, contender.name), ...contender });
    await observer.followAgent(this.testbed.redis);
    return runLiveEpisode(this.cluster, episode, observer);
  }

  private async playWithoutPlugin(
    name: OpenWhiskSchedulerName,
    episode: LiveEpisode,
    observer: RunObserver,
  ): Promise<PlayedCalls> {
    const scheduler = this.testbed.schedulers![name];
    // The classic invokers are emptied before FPC has them paused, but only after the stock
    // controller has started, as it tests them.
    if (name === FPC) await this.reset();
    return scheduler.use(async (url) => {
      if (name !== FPC) await this.reset();
      await observer.followInvokers(scheduler);
      const api = new OpenWhiskApi({ ...this.testbed.cluster.openWhisk, url });
      return runLiveEpisode({ ...this.cluster, api }, episode, observer);
    });
  }

  private async recover(): Promise<void> {
    this.warmed.clear();
    await this.testbed.recover();
    await this.awaitHealth();
  }

  private async reset(): Promise<void> {
    const trial = { exploration: 0, guarded: false, containers: STOCK };
    await this.place({ ...orderFor(this.beforeTrials.replaces, 'hashing'), trial });
    await this.testbed.reset(this.cluster);
    await this.awaitHealth();
  }

  private async awaitHealth(): Promise<void> {
    const wanted = invokersOf(this.scenario);
    const usable = await pollUntil(
      () =>
        this.orders.activeAgent().then(
          ({ usableInvokers }) => usableInvokers,
          () => 0,
        ),
      (count) => count >= wanted || this.isClosed,
      HEALTH_TIMEOUT_MS,
    );
    if (usable < wanted) throw new InputError(`only ${usable} of ${wanted} invokers are healthy`);
  }

  private async place(order: SwapOrder): Promise<void> {
    if (this.isClosed) throw new InputError('interrupted');
    await this.orders.place(order);
    if (order.trial?.containers) await this.awaitKeeper(order.trial.containers);
  }

  /** The invokers take a moment to begin or cease to follow one. */
  private async awaitKeeper(name: string): Promise<void> {
    const isSettled = ({ containers }: AgentReport): boolean =>
      name === STOCK
        ? !containers?.strayInvokers.count
        : containers?.pause === null &&
          containers.reportingInvokers > 0 &&
          containers.strayInvokers.count === 0;
    if (isSettled(await pollUntil(() => this.orders.activeAgent(), isSettled, KEEPER_TIMEOUT_MS)))
      return;
    throw new InputError(`the invokers do not follow the keeper ${name}; try \`whiskrank doctor\``);
  }

  private checkClocks({ outcomes }: RunObserver): void {
    for (const [invoker, warning] of clockWarnings(outcomes.values())) {
      if (this.warnings.has(invoker)) continue;
      this.warnings.set(invoker, warning);
      this.log(`warning: ${warning}`);
    }
  }
}

function invokersOf({ invokers }: Scenario): number {
  return sum(invokers.map(({ count }) => count));
}
