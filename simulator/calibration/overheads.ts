import type { Scenario } from '../../workloads/scenario';
import { actionNameOf, NAMESPACE } from '../traffic/simulated-call';

/** What a real cluster adds to its functions' own work. */
export interface Overheads {
  readonly dispatchMs: number;
  /** One for all functions, as the benchmark actions share a runtime. */
  readonly createMs: number;
  readonly initOverheadMs: number;
  readonly runOverheadMs: number;
  readonly resumeMs?: number;
  /** These three only if FPC ran. They are the fields of `platform.fpc`. */
  readonly pullMs?: number;
  readonly requestMs?: number;
  readonly connectMs?: number;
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
  const { fpc } = scenario.platform;
  const { createMs, sharedHostCores, ...times } = overheads;
  const {
    pullMs = fpc.pullMs,
    requestMs = fpc.requestMs,
    connectMs = fpc.connectMs,
    ...platform
  } = times;
  return {
    ...scenario,
    invokers: scenario.invokers.map((group) =>
      group.sharedHostCores === undefined ? group : { ...group, sharedHostCores },
    ),
    functions: scenario.functions.map((spec) => ({ ...spec, createMs })),
    platform: { ...scenario.platform, ...platform, fpc: { ...fpc, pullMs, requestMs, connectMs } },
  };
}
