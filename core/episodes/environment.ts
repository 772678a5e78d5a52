import type { KeeperDefinition } from '../containers/keeper';
import type { FpcDefinition } from '../openwhisk/fpc-settings';
import type { PolicyDefinition } from '../policies/policy';
import type { CallResult } from './call-result';

export interface EpisodeKey {
  /** Chooses the traffic and each call's random times. Equal values give a paired comparison. */
  readonly workload: number;
  /** Tells apart several runs of one workload; it changes only the policy's own randomness. */
  readonly attempt: number;
}

/** Where training and evaluation run their episodes. */
export interface Environment {
  runEpisode(policy: PolicyDefinition, key: EpisodeKey): Promise<CallResult[]>;
}

/** Without a keeper, OpenWhisk's own rules keep the containers. */
export interface KeptPolicy extends PolicyDefinition {
  readonly keeper?: KeeperDefinition;
}

/** What can schedule a simulated cluster: a policy of the agent's, or OpenWhisk's own FPC. */
export type SchedulerDefinition = KeptPolicy | FpcDefinition;

/** What an episode took of its cluster, from the end of the warm-up to its last call's end. */
export interface ClusterUsage {
  readonly durationMs: number;
  /** Every `docker run`, also of stem cells and of containers that never got a call. */
  readonly containerStarts: number;
  /** The containers that a keeper started for an action, and those that were gone before any call. */
  readonly preparations: number;
  readonly unusedPreparations: number;
  /** Of all containers, busy or not, averaged over time. */
  readonly meanMemoryHeldMb: number;
  /** The sum of the invokers' `user-memory`. */
  readonly memoryMb: number;
  /** The bans that the guard laid, those of the warm-up included. Undefined if no guard ran. */
  readonly guardTrips?: number;
}

/** Is awaited every few simulated seconds, so that a long episode can let other work run. */
export type Pause = () => Promise<void>;

export interface SimulatedEnvironment extends Environment {
  runEpisode(scheduler: SchedulerDefinition, key: EpisodeKey): Promise<CallResult[]>;
  /** Keeps no result, but gives each to `sink` as it comes. */
  streamEpisode(
    scheduler: SchedulerDefinition,
    key: EpisodeKey,
    sink: (result: CallResult) => void,
    pause?: Pause,
  ): Promise<ClusterUsage>;
}
