import { openWhiskSchedulerNamed } from '../../core/registry/openwhisk-schedulers';
import { ruleNamed } from '../../core/registry/policies';
import { environmentOf } from '../../simulator/simulated-environment';
import { scenarioSchema } from '../../workloads/scenario';

const NO_DELAYS = { dispatchMs: 0, pluginMs: 0, ackMs: 0, resumeMs: 0, removeMs: 0 };
const NO_FPC_DELAYS = { pullMs: 0, requestMs: 0, connectMs: 0 };

/** It takes 600 ms to create, 400 to initialise and 1000 to run, every time. */
export function aFunction(name, overrides = {}) {
  const times = { runMs: 1000, createMs: 600, initMs: 400 };
  return { name, memoryMb: 256, ...times, threads: 1, variation: 0, ...overrides };
}

/**
 * Simulates `arrivals`, each a time or [time, function], on a platform that adds no delay of its own.
 * The results are in order of arrival.
 */
export async function play(nameOrDefinition, functions, arrivals, options = {}) {
  const { invokers = [{}], platform = {}, warmUpMs, seed = 1 } = options;
  const scenario = scenarioSchema.parse({
    ...{ version: 1, name: 'test', functions },
    invokers: invokers.map((group) => ({ count: 1, cores: 8, memoryMb: 2048, ...group })),
    traffic: { windowMinutes: 1, msPerMinute: 1, calls: { min: 1, max: 1 } },
    platform: {
      ...{ ...NO_DELAYS, startingProfiles: false, ...platform },
      fpc: { ...NO_FPC_DELAYS, ...platform.fpc },
    },
  });
  const workload = {
    functions: scenario.functions,
    warmUpMs,
    arrivals: arrivals
      .map((arrival) => [arrival].flat())
      .map(([atMs, functionIndex = 0]) => ({ atMs, functionIndex })),
  };
  const scheduler =
    typeof nameOrDefinition === 'string'
      ? (openWhiskSchedulerNamed(nameOrDefinition) ?? ruleNamed(nameOrDefinition))
      : nameOrDefinition;
  const results = [];
  const usage = await environmentOf(() => ({ scenario, workload }), seed).streamEpisode(
    scheduler,
    { workload: 0, attempt: 0 },
    (result) => results.push(result),
  );
  results.sort((a, b) => a.callId - b.callId);
  return {
    results,
    usage,
    delaysMs: results.map(({ fctMs, warmRunMs }) => Math.round(fctMs - warmRunMs) + 0),
    causes: results.map(({ coldCause }) => coldCause ?? 'warm'),
    failures: results.map(({ failure }) => failure ?? 'none'),
  };
}

export function every(gapMs, count) {
  return Array.from({ length: count }, (_, index) => index * gapMs);
}
