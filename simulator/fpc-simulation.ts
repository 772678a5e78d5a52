import type { FpcSettings } from '../core/openwhisk/fpc-settings';
import { InputError } from '../lib/input-error';
import type { Random } from '../lib/random';
import { FpcScheduler } from './dispatch/pull/fpc-scheduler';
import type { EpisodeOptions } from './episode';
import { Simulation } from './simulation';
import { CallSource } from './traffic/call-source';
import { IndependentCalls } from './traffic/independent-calls';

type FpcOptions = Required<Pick<EpisodeOptions, 'cluster' | 'workload' | 'random' | 'packageName'>>;

/** A simulation under OpenWhisk's FPC scheduler. `ownRandom` decides that scheduler's choices. */
export function fpcSimulation(
  { cluster, workload, random, packageName }: FpcOptions,
  settings: FpcSettings,
  ownRandom: Random,
): Simulation {
  if (cluster.workflow) throw new InputError('FPC is not simulated with a workflow');
  // To the pool a container is in use until it is paused, so its lifetime leaves out the grace.
  const setting = { packageName, invokers: cluster.invokers, random };
  return new Simulation({
    cluster,
    random,
    functions: workload.functions,
    warmUpMs: workload.warmUpMs,
    idleLifetimeMs: cluster.platform.idleTimeoutMs,
    dispatcherFor: (simulated) => new FpcScheduler(simulated, settings, ownRandom),
    trafficFor: ({ queue }) => new IndependentCalls(new CallSource(workload, setting), queue),
  });
}
