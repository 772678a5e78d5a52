import { OpenWhiskApi } from '../../adapters/openwhisk/api';
import { pollUntil } from '../../adapters/process/pause';
import type { Redis } from '../../adapters/redis/redis';
import { SwapOrders } from '../../adapters/redis/swap-orders';
import { InputError, messageOf } from '../../lib/input-error';
import type { RedisKeys } from '../../core/protocol/redis-keys';
import { orderFor, type SwapOrder } from '../../core/protocol/swap';
import { STOCK, type RealCall, type RealRun } from '../../core/episodes/real-run';
import { sum } from '../../lib/statistics';
import type { Scenario } from '../../workloads/scenario';
import type { Plan } from '../replay/plan';
import { connectCluster, type ClusterClients } from '../replay/replay';
import { clockWarnings } from './clock-skew';
import { runLiveEpisode, type LiveEpisode } from './live-episode';
import { checkSameCluster } from './preflight';
import type { Testbed } from './testbed';
import { RunObserver } from './run-observer';

const MAX_ATTEMPTS = 4;
const HEALTH_TIMEOUT_MS = 5 * 60_000;

export const AS_IN_SERVICE = { exploration: 0, guarded: true };

export type Contender = typeof STOCK | Required<Pick<SwapOrder, 'name' | 'network' | 'trial'>>;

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
    await testbed.tidyUp();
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

  /**
   * After a failed attempt, it recovers the testbed and tries again, up to `MAX_ATTEMPTS` attempts
   * in all.
   */
  async run(contender: Contender, plan: Plan, homeSeed: number | undefined): Promise<TrialResult> {
    const episode = { scenario: this.scenario, plan, homeSeed };
    for (let failedAttempts = 0; ; failedAttempts++) {
      const observer = new RunObserver();
      try {
        if (failedAttempts > 0) await this.testbed.recover().then(() => this.awaitHealth());
        const calls = await this.attempt(contender, episode, observer);
        this.checkClocks(observer);
        return { calls, failedAttempts, lines: observer.lines };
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
    const contender = { name: 'least-connections', network: null, trial: AS_IN_SERVICE };
    return (await this.run(contender, plan, homeSeed)).failedAttempts;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    const endings = await Promise.allSettled([
      this.orders.place(this.beforeTrials),
      this.testbed.tidyUp(),
    ]);
    for (const ending of endings) {
      if (ending.status === 'rejected')
        this.log(`warning: not tidied up: ${messageOf(ending.reason)}`);
    }
  }

  private async attempt(
    contender: Contender,
    episode: LiveEpisode,
    observer: RunObserver,
  ): Promise<RealCall[]> {
    const { testbed, cluster } = this;
    const { replaces } = this.beforeTrials;
    if (contender !== STOCK) {
      await this.reset();
      await this.place({ ...orderFor(replaces, contender.name), ...contender });
      await observer.followAgent(testbed.redis);
      return runLiveEpisode(cluster, episode, observer);
    }
    return testbed.stock!.use(async (url) => {
      await this.reset();
      await observer.followInvokers(testbed.stock!.kafkaBroker);
      const api = new OpenWhiskApi({ ...testbed.cluster.openWhisk, url });
      return runLiveEpisode({ ...cluster, api }, episode, observer);
    });
  }

  private async reset(): Promise<void> {
    const trial = { exploration: 0, guarded: false };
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
