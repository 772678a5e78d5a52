import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { FigureStore } from './figure-store';
import type { Logger } from '../../adapters/process/logger';
import { readOpenWhiskCa } from '../../adapters/openwhisk/request';
import { pause, pollUntil } from '../../adapters/process/pause';
import { ReasonCounts } from '../../adapters/process/reason-counts';
import { COMMAND_TIMEOUT_MS, connectRedis, type Redis } from '../../adapters/redis/redis';
import { redisKeys, type RedisKeys } from '../../core/protocol/redis-keys';
import { Random } from '../../lib/random';
import { resolveSelector } from '../core/selectors/registry';
import type { Selector } from '../core/selectors/selector';
import { Callers } from './callers';
import { ClusterFollower } from './cluster-follower';
import { Refusal } from './refusal';
import { serve } from './server';
import type { SelectorSettings } from './settings';
import { Tenant } from './tenant';

const SAVE_INTERVAL_MS = 1000;
const MAX_TENANTS = 1000;
/** A tenant that is unused for this long is dropped from memory. Its figures stay in Redis. */
const IDLE_TENANT_MS = 3_600_000;
/** A caller's own mistakes are counted, and left out of the log. */
const UNLOGGED_REASONS = ['bad-request', 'no-route', 'no-match', 'unknown-selection'];

/** The daemon: its tenants, its view of the cluster and its server. */
export class SelectorService {
  private readonly tenants = new Map<string, Tenant>();
  private readonly stopping = new AbortController();
  private readonly createSelector: (random: Random) => Selector;
  private readonly keys: RedisKeys;
  private readonly reader: Redis;
  private readonly writer: Redis;
  private readonly fallbacks: ReasonCounts;
  private readonly cluster: ClusterFollower;
  private server: Server | undefined;
  private loops: Promise<unknown> | undefined;

  private constructor(settings: SelectorSettings, logger: Logger) {
    this.createSelector = resolveSelector(settings.WHISKRANK_SELECTOR);
    this.keys = redisKeys(settings.WHISKRANK_REDIS_PREFIX);
    this.reader = connectRedis(settings, logger);
    this.writer = connectRedis(settings, logger);
    this.fallbacks = new ReasonCounts(logger, 'made do with less than usual');
    this.cluster = new ClusterFollower(this.reader, this.keys, this.fallbacks, ({ caller, name }) =>
      this.tenants.get(caller)?.pool.get(name)?.release(),
    );
    this.writer.on('ready', () => this.tenants.forEach(({ saver }) => saver.noteAllChanged()));
  }

  static async start(settings: SelectorSettings, logger: Logger): Promise<SelectorService> {
    const controller = { url: settings.WHISKRANK_OPENWHISK_URL, ca: readOpenWhiskCa(settings) };
    const service = new SelectorService(settings, logger);
    const { cluster, fallbacks, writer, stopping } = service;
    service.loops = Promise.all([cluster.run(stopping.signal), service.keepSaving()]);
    // Wait briefly for Redis, so that the first callers get the saved figures. The service starts
    // without it too.
    await pollUntil(() => writer.status === 'ready', Boolean, COMMAND_TIMEOUT_MS);
    const tenantOf = (namespace: string): Tenant => service.tenantOf(namespace);
    const callers = new Callers(controller);
    const refused = new ReasonCounts(logger, 'refused a request', UNLOGGED_REASONS);
    try {
      service.server = await serve({ settings, callers, cluster, refused, fallbacks, tenantOf });
    } catch (error) {
      await service.stop();
      throw error;
    }
    logger.info({ port: service.port, selector: settings.WHISKRANK_SELECTOR }, 'listening');
    return service;
  }

  get port(): number {
    return (this.server!.address() as AddressInfo).port;
  }

  async stop(): Promise<void> {
    this.server?.close();
    this.server?.closeAllConnections();
    this.stopping.abort();
    this.reader.disconnect();
    await this.loops;
    this.writer.disconnect();
  }

  private tenantOf(namespace: string): Tenant {
    let tenant = this.tenants.get(namespace);
    if (!tenant) {
      if (this.tenants.size >= MAX_TENANTS) {
        throw new Refusal('full', `${MAX_TENANTS} namespaces are being served already`);
      }
      const store = new FigureStore(this.writer, this.keys.variantFigures(namespace));
      const selector = this.createSelector(new Random(namespace, Date.now()));
      tenant = new Tenant(selector, store, this.cluster, this.fallbacks);
      this.tenants.set(namespace, tenant);
    }
    tenant.usedAtMs = performance.now();
    return tenant;
  }

  private async keepSaving(): Promise<void> {
    for (let isRunning = true; isRunning;) {
      isRunning = await pause(SAVE_INTERVAL_MS, this.stopping.signal);
      for (const [namespace, tenant] of this.tenants) {
        await tenant.saver.save();
        if (performance.now() - tenant.usedAtMs > IDLE_TENANT_MS) this.tenants.delete(namespace);
      }
    }
  }
}
