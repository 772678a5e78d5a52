import { provenanceOf } from '../../evaluation/provenance';
import { loadScenario } from '../../workloads/load-scenario';
import { runExperiments } from './experiments';
import { openTrace, type TraceChoice } from './open-trace';
import { reproductionReport, type ReproductionReport } from './report';
import { scaledSchedule } from './schedule';

const SCENARIO = 'paper';

export interface ReproductionRequest extends TraceChoice {
  readonly episodes: number;
  readonly repeats: number;
  readonly seed: number;
}

/** Repeats the FaaSRank paper's experiments in the simulator, and compares the figures. */
export async function reproduce(request: ReproductionRequest): Promise<ReproductionReport> {
  const { path, windows, arrivals } = await openTrace(request);
  const { seed } = request;
  const scenario = await loadScenario(SCENARIO);
  const provenance = await provenanceOf({ scenario: SCENARIO, trace: path });
  const schedule = scaledSchedule(request.episodes, request.repeats);
  const measurements = await runExperiments({ scenario, windows, schedule, seed });
  return reproductionReport({ arrivals, seed, schedule, ...provenance }, measurements);
}
