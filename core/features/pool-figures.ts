import type { Container } from '../openwhisk/container-pool';
import type { PlacementRequest } from '../policies/policy';
import type { InvokerState } from '../view/invoker-state';

/** What an invoker's containers are worth, and how much traffic they are likely to draw to it. */
export interface PoolFigures {
  evictedMb: number;
  /** The start-up time that the evicted containers would have saved within the horizon. */
  evictionLossMs: number;
  ownContainers: number;
  /** Of other functions. */
  attractedCallsPerMs: number;
  attractedCores: number;
  /** From -1, if those calls are much shorter than this one, to 1. */
  relativeRunTime: number;
}

const NO_VICTIMS: readonly Container[] = [];

export function poolFiguresOf(
  invoker: InvokerState,
  { action, demand: own, nowMs }: PlacementRequest,
  warm: boolean,
  horizonMs: number,
): PoolFigures {
  const victims = warm ? NO_VICTIMS : invoker.victimsFor(action);
  let evictedMb = 0;
  let evictionLossMs = 0;
  let ownContainers = 0;
  let attractedCallsPerMs = 0;
  let attractedCores = 0;
  let runTimeSum = 0;
  const { containers, containerDemands } = invoker;
  for (let index = 0; index < containers.length; index++) {
    const container = containers[index]!;
    const demand = containerDemands[index]!;
    const callsPerMs = demand.callsPerMs(nowMs) / Math.max(1, demand.containers);
    const runMs = demand.runMs.value;
    if (victims.length > 0 && victims.includes(container)) {
      evictedMb += container.action.memoryMb;
      evictionLossMs += demand.startMs.value * Math.min(2, callsPerMs * horizonMs);
      continue;
    }
    attractedCores += Math.min(1, callsPerMs * runMs) * demand.threads;
    if (demand === own) {
      ownContainers++;
      continue;
    }
    attractedCallsPerMs += callsPerMs;
    runTimeSum += (callsPerMs * (runMs - own.runMs.value)) / (runMs + own.runMs.value);
  }
  const relativeRunTime = attractedCallsPerMs > 0 ? runTimeSum / attractedCallsPerMs : 0;
  return {
    evictedMb,
    evictionLossMs,
    ownContainers,
    attractedCallsPerMs,
    attractedCores,
    relativeRunTime,
  };
}
