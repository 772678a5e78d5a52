import { OutputFile } from '../../adapters/files/output-file';
import { reserveOutputs } from '../../adapters/files/output-paths';
import { readClusterSettings } from '../../adapters/openwhisk/settings';
import { printNotices } from '../../adapters/process/notices';
import { provenanceOf, type Provenance } from '../../evaluation/provenance';
import { loadScenario } from '../../workloads/load-scenario';
import { workloadInputs } from '../../workloads/workload-inputs';
import { openWorkloadSource } from '../../workloads/workload-source';
import { connectCluster, replay, type ReplayReport, type ReplayRequest } from './replay';

export interface ScenarioReplayRequest extends Omit<ReplayRequest, 'scenario' | 'source'> {
  readonly scenario: string;
  readonly trace?: string;
  readonly callsOut?: string;
}

/**
 * Replays a scenario on the cluster that the variables name. `onReport` is called before the file
 * of calls is written, so that a full disk does not cost the result as well.
 */
export async function replayScenario(
  request: ScenarioReplayRequest,
  onReport: (report: ReplayReport & Provenance) => void,
): Promise<ReplayReport> {
  reserveOutputs(await workloadInputs(request), [request.callsOut]);
  const scenario = await loadScenario(request.scenario);
  const cluster = await connectCluster(await readClusterSettings(process.env));
  const source = await openWorkloadSource(scenario, request.trace);
  printNotices(source);
  const provenance = await provenanceOf(request);
  // The file is opened first, so that a bad path does not cost a whole replay.
  const callsFile = request.callsOut === undefined ? undefined : new OutputFile(request.callsOut);
  try {
    const { report, records } = await replay(
      cluster,
      { ...request, scenario, source },
      console.error,
    );
    onReport({ ...report, ...provenance });
    callsFile?.write(records.map((record) => `${JSON.stringify(record)}\n`).join(''));
    return report;
  } finally {
    callsFile?.close();
  }
}
