import { InputError } from '../../lib/input-error';
import type { FeatureSet } from '../policies/feature-set';
import { NetworkPolicy, type Scorer } from '../policies/network';
import type { Policy, PolicyDefinition } from '../policies/policy';
import { PreferringHome } from '../policies/preferring-home';
import { bestMoveBy, DarlyPlanner } from '../workflows/darly/darly-planner';
import { DARLY_INPUTS } from '../workflows/darly/move-features';
import { DEFAULT_MAPPER } from '../workflows/darly/moves';
import { following } from '../workflows/plan-follower';
import { FEATURE_SETS } from './feature-sets';
import { networkUseOf } from './policies';

/** A network scores invokers for a call, or moves for a workflow. */
export type NetworkInputs = FeatureSet | typeof DARLY_INPUTS;
export const NETWORK_INPUTS: readonly NetworkInputs[] = [...FEATURE_SETS, DARLY_INPUTS];

export interface LoadedModel {
  readonly featureSet: NetworkInputs;
  readonly scorer: Scorer;
  readonly canHold: boolean;
  readonly sha256: string;
}

/** The policy of a model. A mapper, and by default whether it holds, are read from its name. */
export function networkDefinition(
  name: string,
  { featureSet, scorer, canHold, sha256 }: LoadedModel,
  holds = networkUseOf(name).holds,
): PolicyDefinition {
  const { mapper } = networkUseOf(name);
  if (holds && !canHold) {
    throw new InputError(`the model of ${name} has no output for holding; leave out "-hold"`);
  }
  if (mapper && 'extract' in featureSet) {
    throw new InputError(`the model of ${name} plans no workflows; leave out "-${mapper}"`);
  }
  const create = (): Policy => {
    if (!('extract' in featureSet)) {
      return following(new DarlyPlanner(mapper ?? DEFAULT_MAPPER, bestMoveBy(scorer)));
    }
    const network = new NetworkPolicy(featureSet, scorer, holds);
    return featureSet.prefersHome ? new PreferringHome(network, { answersStand: true }) : network;
  };
  return { name, model: { sha256, featureSet: featureSet.name }, canHold, create };
}
