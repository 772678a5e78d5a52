import type { ClusterNode } from '../../core/episodes/call-result';
import { estimatedJoules } from '../../core/protocol/machine-facts';
import {
  PROFILES_VERSION,
  type HardwareProfile,
  type StartingProfiles,
} from '../../core/view/starting-profiles';
import type { InvokerSpec } from '../../workloads/scenario';
import { aloneMs, hardwareClassOf, listedOn } from '../../workloads/warm-run';
import type { FunctionSpec } from '../../workloads/workload';
import { actionNameOf, type SimulatedCall } from '../traffic/simulated-call';

/** How many calls an offline profile stands for. */
const PROFILED_CALLS = 5;

/** How many times its own start-up time the function takes on the group's hardware. */
export function startRatioOn(group: InvokerSpec, spec: FunctionSpec): number {
  const listed = listedOn(group, spec);
  return listed ? listed.startMs / (spec.createMs + spec.initMs) : 1;
}

/** Once, when the call reaches its invoker. It keeps its luck. */
export function fitToHardware(call: SimulatedCall, group: InvokerSpec): void {
  const { spec } = call;
  const listed = listedOn(group, spec);
  if (!listed) return;
  const startRatio = startRatioOn(group, spec);
  call.createMs *= startRatio;
  call.initMs *= startRatio;
  call.runMs *= listed.runMs / spec.runMs;
}

/**
 * Of the run alone: start-ups cost none, as in HeROfake. Undefined if the scenario does not say.
 */
export function energyJoulesOf(call: SimulatedCall, group: InvokerSpec): number | undefined {
  const listed = listedOn(group, call.spec);
  if (listed?.energyJoules !== undefined) return (listed.energyJoules * call.runMs) / listed.runMs;
  if (group.machine?.busyWatts === undefined) return undefined;
  return estimatedJoules(group.machine, aloneMs(call, group), call.threads / group.cores);
}

/** By invoker id. An invoker that names no node is its own. Empty if no machine is declared. */
export function nodesOf(groups: readonly InvokerSpec[]): ClusterNode[] {
  if (!groups.some(({ machine }) => machine)) return [];
  const names = groups
    .flatMap(({ count, machine }) => Array<string | undefined>(count).fill(machine?.node))
    .map((name, id) => name ?? id);
  const distinct = new Set(names);
  const nodes = new Map([...distinct].map((name) => [name, { shareOfNodes: 1 / distinct.size }]));
  return names.map((name) => nodes.get(name)!);
}

/** What `whiskrank profile` would have measured of the functions that list their hardware. */
export function offlineProfiles(
  functions: readonly FunctionSpec[],
  groups: readonly InvokerSpec[],
  packageName: string,
): StartingProfiles {
  const profileOn = (group: InvokerSpec, spec: FunctionSpec): [string, HardwareProfile] => {
    const { runMs, startMs, energyJoules } = listedOn(group, spec) ?? ownTimesOf(spec);
    return [
      hardwareClassOf(group),
      {
        runMs: aloneMs({ runMs, threads: spec.threads }, group),
        startMs: aloneMs({ runMs: startMs, threads: 1 }, group),
        energyJoules,
      },
    ];
  };
  return {
    version: PROFILES_VERSION,
    functions: functions
      .filter(({ hardware }) => hardware)
      .map((spec) => ({
        action: actionNameOf(spec, packageName),
        ...ownTimesOf(spec),
        runCalls: PROFILED_CALLS,
        startCalls: PROFILED_CALLS,
        hardware: Object.fromEntries(groups.map((group) => profileOn(group, spec))),
      })),
  };
}

function ownTimesOf({ runMs, createMs, initMs }: FunctionSpec): HardwareProfile {
  return { runMs, startMs: createMs + initMs };
}
