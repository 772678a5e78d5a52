import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import type { Logger } from '../adapters/process/logger';
import { pause } from '../adapters/process/pause';
import { Lease } from '../adapters/redis/lease';
import type { Redis } from '../adapters/redis/redis';
import { readReports } from '../adapters/redis/reports';
import { WorkflowStore } from '../adapters/redis/workflow-store';
import type { RedisKeys } from '../core/protocol/redis-keys';
import { REPORT_INTERVAL_MS, type AgentReport } from '../core/protocol/reports';
import { messageOf } from '../lib/input-error';
import type { AgentCounters } from './counters';
import type { Dispatcher } from './dispatcher';
import type { KeeperWatch } from './keeper-watch';
import { RivalWatch } from './rival-watch';
import { rolloutInForce } from './rollout-in-force';
import { Swaps } from './swaps';

const LEASE_RENEWAL_MS = 200;
/** A standby waits for a dead agent for at most this long, plus one interval of renewal. */
const LEASE_MS = 1200;
const WORKFLOWS_INTERVAL_MS = 1000;
const PRUNE_INTERVAL_MS = 60_000;
const REPORTS_KEPT_MS = 3_600_000;
/**
 * Even a full Redis lets a script write once it has deleted something. So the report is still
 * written, and `doctor` and `swap` find the agent.
 */
const REPORT = `
redis.call('hdel', KEYS[1], ARGV[1])
redis.call('hset', KEYS[1], ARGV[1], ARGV[2])`;

export interface CoordinatorOptions {
  readonly redis: Redis;
  readonly keys: RedisKeys;
  readonly dispatcher: Dispatcher;
  readonly keeper: KeeperWatch;
  readonly counters: AgentCounters;
  readonly logger: Logger;
  readonly isCaughtUp: () => boolean;
  readonly report: () => Promise<AgentReport>;
}

/**
 * What an agent settles with other agents and with the operator: its role, its policy, its report.
 */
export class Coordinator {
  readonly swaps: Swaps;
  readonly rivals: RivalWatch;
  rollout = rolloutInForce([]);
  private hasRole = false;
  private isLeaseRefused = false;
  private readonly agentId = `${hostname()}-${randomBytes(3).toString('hex')}`;
  private readonly lease: Lease;
  private hasReadSwap = false;

  constructor(private readonly options: CoordinatorOptions) {
    const { redis, keys, dispatcher, logger } = options;
    this.lease = new Lease(redis, keys.lease, this.agentId, LEASE_MS);
    this.swaps = new Swaps(redis, keys.swap, dispatcher, logger);
    this.rivals = new RivalWatch(logger);
  }

  /** Whether it has a role, and Redis still lets it renew or ask for the lease. */
  get ready(): boolean {
    return this.hasRole && !this.isLeaseRefused;
  }

  async run(signal: AbortSignal): Promise<void> {
    // Each task has a loop of its own, so that a slow trial of a model cannot delay the lease's
    // renewal.
    await Promise.all([
      this.repeat('lease-failed', LEASE_RENEWAL_MS, signal, () => this.claimLease()),
      this.repeat('swap-unread', LEASE_RENEWAL_MS, signal, () => this.followSwaps()),
      this.repeat('workflows-unread', WORKFLOWS_INTERVAL_MS, signal, () => this.followWorkflows()),
      this.repeat('report-unsent', REPORT_INTERVAL_MS, signal, () => this.sendReport()),
      this.repeat('reports-unread', REPORT_INTERVAL_MS, signal, () => this.watchControllers()),
      this.repeat('reports-unpruned', PRUNE_INTERVAL_MS, signal, () => this.pruneReports()),
    ]);
  }

  /** Lets a standby take over at once. Without Redis the lease lapses by itself. */
  async resign(): Promise<void> {
    const { redis, keys } = this.options;
    await Promise.allSettled([this.lease.release(), redis.hdel(keys.agents, this.agentId)]);
  }

  private async repeat(
    failure: string,
    intervalMs: number,
    signal: AbortSignal,
    step: () => Promise<unknown>,
  ): Promise<void> {
    const { redis, counters } = this.options;
    while (!signal.aborted) {
      if (redis.status === 'ready') {
        await step().catch((error) => counters.dropped.add(failure, messageOf(error)));
      }
      await pause(intervalMs, signal);
    }
  }

  /** An agent that has lost the stream lets its lease lapse. */
  private async claimLease(): Promise<void> {
    const { dispatcher, logger, isCaughtUp } = this.options;
    if (!isCaughtUp() || !this.hasReadSwap) return;
    const isActive = await this.lease.claim().catch((error: unknown) => {
      this.isLeaseRefused = true;
      throw error;
    });
    this.isLeaseRefused = false;
    if (this.hasRole && isActive === dispatcher.isActive) return;
    await dispatcher.setActive(isActive);
    this.hasRole = true;
    logger.info({ id: this.agentId }, isActive ? 'active' : 'standing by');
    await this.sendReport();
  }

  private async followSwaps(): Promise<void> {
    const { verdict } = this.swaps;
    // A key that cannot be read must not keep every agent out of service.
    await this.swaps.follow().finally(() => (this.hasReadSwap = true));
    if (this.swaps.verdict === verdict) return;
    // A trial may name another keeper, which the report must already show.
    await this.watchControllers();
    await this.sendReport();
  }

  private async followWorkflows(): Promise<void> {
    const { redis, keys, dispatcher, counters } = this.options;
    const { workflows } = dispatcher;
    const store = new WorkflowStore(redis, keys.workflows);
    const declared = await store.read();
    if (declared) {
      for (const name of declared.unreadable) counters.dropped.add('bad-workflow', name);
      workflows.declare(declared.workflows);
    } else if (dispatcher.isActive && workflows.states.size > 0) {
      await store.restore([...workflows.states.values()].map(({ workflow }) => workflow));
    }
  }

  private async sendReport(): Promise<void> {
    const { redis, keys, report } = this.options;
    await redis.eval(REPORT, 1, keys.agents, this.agentId, JSON.stringify(await report()));
  }

  private async watchControllers(): Promise<void> {
    const { redis, keys, keeper, isCaughtUp } = this.options;
    const { controllers } = await readReports(redis, keys);
    this.rivals.read(controllers);
    this.rollout = rolloutInForce(controllers);
    await keeper.review(controllers, isCaughtUp());
  }

  private async pruneReports(): Promise<void> {
    const { redis, keys, dispatcher } = this.options;
    if (!dispatcher.isActive) return;
    const reports = await readReports(redis, keys);
    for (const kind of ['agents', 'controllers'] as const) {
      const ids = reports[kind].filter(({ ageMs }) => ageMs > REPORTS_KEPT_MS).map(({ id }) => id);
      if (ids.length > 0) await redis.hdel(keys[kind], ...ids);
    }
  }
}
