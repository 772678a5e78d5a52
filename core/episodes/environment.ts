import type { CallResult } from './call-result';
import type { PolicyDefinition } from '../policies/policy';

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
