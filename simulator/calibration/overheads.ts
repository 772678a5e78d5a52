import type { Scenario } from '../../workloads/scenario';
import { actionNameOf, NAMESPACE } from '../traffic/simulated-call';

/** What a real cluster adds to its functions' own work. */
export interface Overheads {
  readonly dispatchMs: number;
  /** One for all functions, as the benchmark actions share a runtime. */
  readonly createMs: number;
  readonly initOverheadMs: number;
  readonly runOverheadMs: number;
  /** These two only for a scenario whose invokers share a host. */
  readonly removeMs?: number;
  readonly sharedHostCores?: number;
}

/** With the names under which the real runs deployed them, which decide their homes. */
export function withTrueHomes(scenario: Scenario, packageName: string): Scenario {
  const functions = scenario.functions.map((spec) => {
    const action = actionNameOf({ ...spec, action: undefined }, packageName);
    return { ...spec, action, caller: NAMESPACE };
  });
  return { ...scenario, functions };
}

export function withOverheads(scenario: Scenario, overheads: Overheads): Scenario {
  const { createMs, sharedHostCores, ...platform } = overheads;
  return {
    ...scenario,
    invokers: scenario.invokers.map((group) =>
      group.sharedHostCores === undefined ? group : { ...group, sharedHostCores },
    ),
    functions: scenario.functions.map((spec) => ({ ...spec, createMs })),
    platform: { ...scenario.platform, ...platform },
  };
}
