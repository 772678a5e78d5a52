import { DEFAULT_HARDWARE } from '../core/protocol/machine-facts';
import type { HardwareProfile } from '../core/view/starting-profiles';
import type { InvokerSpec } from './scenario';
import type { FunctionSpec } from './workload';

export function hardwareClassOf({ machine }: InvokerSpec): string {
  return machine?.hardware ?? DEFAULT_HARDWARE;
}

/** The times that the function lists for this group's class of hardware, if any. */
export function listedOn(
  group: InvokerSpec,
  { hardware }: FunctionSpec,
): HardwareProfile | undefined {
  const name = hardwareClassOf(group);
  return hardware && Object.hasOwn(hardware, name) ? hardware[name] : undefined;
}

/** What the work takes with one of the group's invokers to itself. Waiting needs no core. */
export function aloneMs(
  work: { runMs: number; threads: number },
  { cores, speed }: InvokerSpec,
): number {
  return work.threads === 0 ? work.runMs : (work.runMs * Math.max(1, work.threads / cores)) / speed;
}

/**
 * The function's mean run time, warm and alone on the best invoker for it. It is the same under every
 * policy, so a slow invoker counts as delay.
 */
export function meanWarmRunMs(spec: FunctionSpec, groups: readonly InvokerSpec[]): number {
  return groups.reduce((leastMs, group) => {
    const { runMs } = listedOn(group, spec) ?? spec;
    return Math.min(leastMs, aloneMs({ runMs, threads: spec.threads }, group));
  }, Infinity);
}

/** The same for one call that takes `runFactor` times the mean. It ends at its time limit. */
export function warmRunMsOf(
  spec: FunctionSpec,
  groups: readonly InvokerSpec[],
  runFactor: number,
): number {
  return Math.min(runFactor * meanWarmRunMs(spec, groups), spec.timeoutMs ?? Infinity);
}
