import { basename, resolve } from 'node:path';
import { parseInput } from '../../lib/input-error';
import { Random } from '../../lib/random';
import { shuffled } from '../draws';
import type { ServiceFile } from '../load-scenario';
import { withOverrides } from '../overrides';
import { scenarioSchema, type Scenario } from '../scenario';
import { syntheticTrace } from '../synthetic/generate-days';
import { notifier } from '../traces/read-trace';
import type { StreamedWorkload, WorkloadSource } from '../workload';
import { arrivalsIn } from './arrivals';
import { serviceNotices } from './assumptions';
import { episodesOf, type Episodes } from './episodes';
import { loadOf, type Load } from './load';
import { playedFunction, type PlayedFunction } from './played-function';
import { readServiceTrace } from './read-service-trace';
import { MINUTE_MS } from './series';
import { sizeCluster } from './sizing';

/** Fills in the scenario's functions and cluster from the trace, or without one from the generator. */
export async function openService(
  file: ServiceFile,
  tracePath?: string,
): Promise<{ scenario: Scenario; source: WorkloadSource }> {
  const settings = file.service;
  const timing = {
    warmUpMinutes: Math.ceil(file.warmUpMs / MINUTE_MS),
    countedMinutes: settings.minutes,
  };
  const reading: string[] = [];
  const trace =
    tracePath === undefined
      ? syntheticTrace(timing.warmUpMinutes + timing.countedMinutes, settings)
      : await readServiceTrace(tracePath, settings, notifier(reading));
  const functions = trace.functions.map((traced, index) => playedFunction(traced, index, settings));
  const load = loadOf(functions, trace.minutes);
  const episodes = episodesOf(load.calls, timing, (notice) => reading.push(notice));
  const scenario = scenarioOf(file, functions, load, episodes);
  if (file.invokers) reading.push('the scenario lists its invokers, so service does not size them');

  const stream = (seed: number, episode: number): StreamedWorkload => {
    const order = shuffled(episodes.stretches, new Random(seed, 'windows'));
    const stretch = order.at(episode % order.length)!;
    const arrivals = {
      [Symbol.iterator]: () =>
        arrivalsIn(functions, stretch, settings.timers, new Random(seed, 'arrivals', episode)),
    };
    return { functions: scenario.functions, arrivals, warmUpMs: scenario.warmUpMs };
  };
  const source: WorkloadSource = {
    description:
      tracePath === undefined ? 'synthetic, fitted to Azure 2019' : basename(resolve(tracePath)),
    synthetic: tracePath === undefined,
    notices: [...reading, ...serviceNotices({ trace, functions, load, scenario }, settings)],
    distinctWorkloads: episodes.stretches.length,
    stream,
    draw(seed, episode) {
      const workload = stream(seed, episode);
      return { ...workload, arrivals: [...workload.arrivals] };
    },
  };
  return { scenario, source };
}

function scenarioOf(
  { service, sizedOverrides, ...common }: ServiceFile,
  played: readonly PlayedFunction[],
  load: Load,
  { warmUpMinutes, countedMinutes, stretches }: Episodes,
): Scenario {
  const functions = played.map(({ spec }) => spec);
  const sized = {
    ...sizeCluster(load, functions, service, common.platform),
    restarts: service.restarts,
  };
  // The limits on `traffic` are for workloads that are held in memory, so it is filled in later.
  const traffic = { windowMinutes: 1, msPerMinute: MINUTE_MS, calls: { min: 1, max: 1 } };
  const document = { ...common, invokers: common.invokers ?? [sized], functions, traffic };
  const changed = withOverrides(document, sizedOverrides, scenarioSchema);
  const scenario = parseInput(
    scenarioSchema,
    changed,
    `${common.name}, with its trace's functions`,
  );
  const counted = stretches.map(({ countedCalls }) => countedCalls).sort((a, b) => a - b);
  const calls = { min: counted[0]!, max: counted.at(-1)! };
  return {
    ...scenario,
    warmUpMs: warmUpMinutes * MINUTE_MS,
    traffic: { ...traffic, windowMinutes: countedMinutes, calls },
  };
}
