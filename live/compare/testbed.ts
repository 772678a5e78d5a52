import type { RedisAddress } from '../../adapters/redis/redis';
import type { Cluster } from '../replay/replay';
import type { ClusterSettings } from '../../adapters/openwhisk/settings';

/** A cluster that the user has named as one that may be reset. */
export interface Testbed {
  /** For reports. */
  readonly description: string;
  readonly cluster: ClusterSettings;
  readonly redis: RedisAddress & { readonly WHISKRANK_REDIS_PREFIX: string };
  /** Leaves no call and no container. Calls through `cluster` are placed by hashing meanwhile. */
  reset(cluster: Cluster): Promise<void>;
  /** After a failed run, before the next reset. */
  recover(): Promise<void>;
  /** Only where a controller without the plugin can be had. */
  readonly stock?: StockController;
  /** Ends whatever a run has started, a killed one too. */
  tidyUp(): Promise<void>;
}

export interface StockController {
  /** Nothing else tells where its calls ran. */
  readonly kafkaBroker: string;
  /** With WhiskRank's collectors stopped for as long as `work` takes. */
  use<Result>(work: (url: string) => Promise<Result>): Promise<Result>;
}

/** Which testbed the user has named. */
export interface TestbedChoice {
  readonly compose?: boolean;
  readonly resetCommand?: string;
}
