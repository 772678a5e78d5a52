import { basename } from 'node:path';
import type { Logger } from '../adapters/process/logger';
import { steadyNowMs } from '../adapters/redis/clock';
import type { Redis } from '../adapters/redis/redis';
import type { Aged } from '../adapters/redis/reports';
import { readRollout } from '../adapters/redis/rollout';
import type { KeeperDefinition } from '../core/containers/keeper';
import { KEEPER_LEASE_MS } from '../core/protocol/containers';
import { PROTOCOL_VERSION, type InvokerInfo } from '../core/protocol/controller-messages';
import type { KeeperPause } from '../core/protocol/keeper-pauses';
import type { RedisKeys } from '../core/protocol/redis-keys';
import { someOf, type ContainersReport, type ControllerReport } from '../core/protocol/reports';
import { isModelWindow, type StoredRollout } from '../core/protocol/rollout';
import { keeperNamed } from '../core/registry/keepers';
import { STOCK } from '../core/registry/openwhisk-schedulers';
import type { ClusterView } from '../core/view/cluster-view';
import type { Dispatcher } from './dispatcher';

const MAX_VERSIONS_REPORTED = 10;
const MAX_NAME_CHARACTERS = 256;

/** An invoker follows only a keeper whose name is short and in ASCII, which a module's path may not be. */
export function leaseNameOf(keeperName: string): string {
  return encodeURI(basename(keeperName)).slice(0, MAX_NAME_CHARACTERS);
}

type Census = Omit<ContainersReport, 'keeper' | 'pause'>;

export interface KeeperWatchOptions {
  readonly redis: Redis;
  readonly keys: RedisKeys;
  readonly dispatcher: Dispatcher;
  readonly logger: Logger;
  /** What `WHISKRANK_CONTAINERS` names. */
  readonly configured: KeeperDefinition | undefined;
  readonly redisNowMs: () => number;
}

/**
 * Keeps the keeper in force while the agent places every call, by renewing the key that the invokers
 * read. All namespaces share the pools, so a roll-out that leaves any out leaves the pools alone.
 */
export class KeeperWatch {
  private pause: KeeperPause | null = 'standby';
  /** It is kept until its basis changes, since a large cluster is slow to walk. */
  private census: { basis: readonly unknown[]; figures: Census } | undefined;

  constructor(private readonly options: KeeperWatchOptions) {
    options.dispatcher.keeping.use(options.configured);
  }

  /** Call it about once a second. */
  async review(controllers: readonly Aged<ControllerReport>[], isCaughtUp: boolean): Promise<void> {
    const { redis, keys, dispatcher, logger, configured } = this.options;
    const { keeping } = dispatcher;
    const rollout = await readRollout(redis, keys);
    const wasInForce = keeping.isInForce;
    const onTrial = dispatcher.trial?.containers;
    keeping.use(onTrial ? keeperNamed(onTrial) : configured);
    const live = controllers.filter(({ isLive }) => isLive);
    this.pause = dispatcher.isActive && isCaughtUp ? this.pauseUnder(rollout, live) : 'standby';
    keeping.setInForce(this.pause === null, steadyNowMs());
    const { name = STOCK, makesStemCells = false } = keeping.definition ?? {};
    if (keeping.isInForce !== wasInForce) {
      const state = keeping.isInForce ? 'in force' : 'not in force';
      logger.info({ keeper: name, because: this.pause ?? undefined }, `the keeper is ${state}`);
    }
    if (keeping.isInForce) {
      const lease = JSON.stringify({ v: PROTOCOL_VERSION, name, makesStemCells });
      await redis.set(keys.keeper, lease, 'PX', KEEPER_LEASE_MS);
    } else if (wasInForce && this.pause !== 'standby') await redis.del(keys.keeper);
  }

  report(listed: readonly InvokerInfo[]): ContainersReport {
    const { view, keeping } = this.options.dispatcher;
    const keeper = keeping.definition?.name ?? STOCK;
    const { census } = this;
    const basis = [listed, view.reportingChanges, keeping.isInForce, keeper];
    if (!census?.basis.every((item, index) => item === basis[index])) {
      this.census = { basis, figures: censusOf(view, listed, keeping.isInForce ? keeper : null) };
    }
    const report = { keeper, pause: this.pause, ...this.census!.figures };
    return this.pause === 'standby' ? { ...report, strayInvokers: someOf([]) } : report;
  }

  private pauseUnder(
    rollout: StoredRollout,
    live: readonly ControllerReport[],
  ): KeeperPause | null {
    const { dispatcher, redisNowMs } = this.options;
    if (live.length === 0) return 'no-controller';
    if (live.some(({ rival }) => rival)) return 'shared-prefix';
    // A controller has the key's setting a moment later, or without the key a setting of its own.
    const settings = typeof rollout === 'object' ? [rollout, ...live] : live;
    for (const mode of ['off', 'shadow'] as const) {
      if (settings.some((setting) => setting.mode === mode)) return mode;
    }
    if (settings.some(({ namespaces }) => namespaces)) return 'not-enrolled';
    const experiment =
      typeof rollout === 'object' && rollout.mode === 'experiment' && rollout.experiment;
    if (experiment && !isModelWindow(experiment, redisNowMs())) return 'experiment';
    return dispatcher.isGuardTripped && dispatcher.bannedNamespaces.length === 0 ? 'guard' : null;
  }
}

function censusOf(
  view: ClusterView,
  listed: readonly InvokerInfo[],
  inForce: string | null,
): Census {
  const unreporting: number[] = [];
  const stray: number[] = [];
  const versions = new Set<string>();
  let reportingInvokers = 0;
  for (const { id, status } of listed) {
    if (status !== 'up') continue;
    const { reported } = view.invokers.get(id);
    if (!reported) {
      unreporting.push(id);
      continue;
    }
    reportingInvokers++;
    if (reported.keeper !== inForce) stray.push(id);
    if (reported.version !== undefined) versions.add(reported.version);
  }
  return {
    reportingInvokers,
    unreportingInvokers: someOf(unreporting),
    strayInvokers: someOf(stray),
    pluginVersions: [...versions].slice(0, MAX_VERSIONS_REPORTED),
  };
}
