import type { RedisAddress } from '../../adapters/redis/redis';
import type { ClusterClients } from '../replay/replay';
import type { ClusterSettings } from '../../adapters/openwhisk/settings';

/** A cluster that the user has named as one that may be reset. */
export interface Testbed {
  /** For reports. */
  readonly description: string;
  readonly cluster: ClusterSettings;
  readonly redis: RedisAddress & { readonly WHISKRANK_REDIS_PREFIX: string };
  /** Leaves no call and no container. Calls through `cluster` are placed by hashing meanwhile. */
  reset(cluster: ClusterClients): Promise<void>;
  /** After a failed run, before the next reset. */
  recover(): Promise<void>;
  /** Only where a controller without the plugin can be had. */
  readonly stock?: StockController;
  /** Ends whatever a run has started, a killed one too. */
  tidyUp(): Promise<void>;
}

export interface StockController {
  /** Without the plugin, only Kafka's `events` topic tells where each call ran. */
  readonly kafkaBroker: string;
  /** Runs `work` against this controller's URL, with WhiskRank's collectors stopped meanwhile. */
  use<Result>(work: (url: string) => Promise<Result>): Promise<Result>;
}

/** Which testbed the user has named. */
export interface TestbedChoice {
  readonly compose?: boolean;
  readonly resetCommand?: string;
}
