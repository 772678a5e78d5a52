import type { ClusterSettings } from '../../adapters/openwhisk/settings';
import type { RedisAddress } from '../../adapters/redis/redis';
import type { STOCK, FPC } from '../../core/registry/openwhisk-schedulers';
import type { ClusterClients } from '../replay/replay';

/** A cluster that the user has named as one that may be reset. */
export interface Testbed {
  /** For reports. */
  readonly description: string;
  readonly cluster: ClusterSettings;
  readonly redis: RedisAddress & { readonly WHISKRANK_REDIS_PREFIX: string };
  /** Leaves no call, and no container but stem cells. Calls through `cluster` are placed by hashing meanwhile. */
  reset(cluster: ClusterClients): Promise<void>;
  /** After a failed run, before the next reset. */
  recover(): Promise<void>;
  /** Only Compose has these. */
  readonly schedulers?: Readonly<Record<OpenWhiskSchedulerName, OpenWhiskScheduler>>;
  /** Before the first run. It ends whatever a killed command has left. */
  prepare(): Promise<void>;
  /** After the last run. It ends whatever the runs have started. */
  tidyUp(): Promise<void>;
}

export type OpenWhiskSchedulerName = typeof STOCK | typeof FPC;

/** One of OpenWhisk's own schedulers, behind a controller that has no plugin. */
export interface OpenWhiskScheduler {
  /** Without the plugin, only Kafka's user events tell where each call ran. */
  readonly kafkaBroker: string;
  readonly eventsTopic: string;
  /** Throws if it cannot be used. */
  check?(): Promise<void>;
  /** Runs `work` against its controller's URL, while WhiskRank's collectors take no CPU. */
  use<Result>(work: (url: string) => Promise<Result>): Promise<Result>;
}

/** Which testbed the user has named. */
export interface TestbedChoice {
  readonly compose?: boolean;
  readonly resetCommand?: string;
}
