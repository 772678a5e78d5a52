import type { Random } from '../../lib/random';
import { logUniform, oneOf, shuffled } from '../draws';
import { platformSchema } from '../platform';
import { scenarioSchema, type Scenario } from '../scenario';
import { arrivalsIn } from '../service/arrivals';
import { loadOf } from '../service/load';
import { playedFunction } from '../service/played-function';
import { MINUTE_MS } from '../service/series';
import type { ServiceTrace } from '../service/service-trace';
import { serviceScenarioSchema } from '../service/settings';
import { sizeCluster } from '../service/sizing';
import type { Arrival, Workload } from '../workload';
import { CORES, drawPlatform } from './clusters';
import type { Size } from './size';

/** Some of a trace's own functions in real time, on a cluster that is sized as `service` does it. */
export function drawInService(
  trace: ServiceTrace,
  size: Size,
  random: Random,
): { scenario: Scenario; workload: Workload } {
  const settings = serviceScenarioSchema.shape.service.parse({
    seed: random.index(2 ** 31),
    maxCallsPerMinute: Math.round(logUniform(random, 4, 60)),
    computeShare: random.uniform(),
    createMs: logUniform(random, 300, 900),
    initMs: logUniform(random, 100, 1500),
    memory: logUniform(random, 0.3, 2),
    cores: oneOf(random, CORES),
    minInvokers: Math.round(logUniform(random, 2, 12)),
    cpuUtilisation: logUniform(random, 0.2, 0.6),
  });
  const played = shuffled(trace.functions, random)
    .slice(0, Math.round(logUniform(random, 20, 400)))
    .map((traced, index) => playedFunction(traced, index, settings));
  const load = loadOf(played, trace.minutes);
  const maxMinutes = Math.min(trace.minutes, size.durationMs / MINUTE_MS);
  const busyMinutes = [...load.calls.keys()].filter((minute) => load.calls[minute]! > 0);
  const firstMinute = Math.min(oneOf(random, busyMinutes), trace.minutes - maxMinutes);
  const maxCalls = Math.max(...load.calls.subarray(firstMinute, firstMinute + maxMinutes));
  const stretch = { firstMinute, minutes: maxMinutes, maxCalls };
  const arrivals: Arrival[] = [];
  for (const arrival of arrivalsIn(played, stretch, settings.timers, random)) {
    if (arrivals.push(arrival) === size.calls) break;
  }
  const warmUpMs = size.hasWarmUp ? arrivals[Math.floor(arrivals.length / 3)]!.atMs : 0;
  const functions = played.map(({ spec }) => spec);
  const platform = drawPlatform(random, arrivals.at(-1)!.atMs, functions.length);
  const scenario = scenarioSchema.parse({
    version: 1,
    name: 'in service',
    invokers: [sizeCluster(load, functions, settings, platformSchema.parse(platform))],
    functions,
    traffic: { windowMinutes: 1, msPerMinute: MINUTE_MS, calls: { min: 1, max: size.calls } },
    platform,
  });
  return { scenario, workload: { functions, arrivals, warmUpMs } };
}
