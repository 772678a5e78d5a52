import { OpenWhiskApi } from '../../adapters/openwhisk/api';
import { ActivationStore } from '../../adapters/openwhisk/couchdb';
import type { ClusterSettings } from '../../adapters/openwhisk/settings';
import type { Scenario } from '../../workloads/scenario';
import type { WorkloadSource } from '../../workloads/workload';
import { deployActions } from './benchmark-actions';
import { recordOf, type CallRecord } from './call-record';
import { systemClock, type Clock } from './clock';
import { collectActivations, type Collection } from './collect-activations';
import { planCalls, type Plan } from './plan';
import { chooseScale, describeScale, type Scale, type ScaleRequest } from './scale';
import { sendCalls } from './send-calls';
import { summarise, type Summary } from './summary';

const PROGRESS_INTERVAL_MS = 15_000;

export interface ClusterClients {
  readonly api: Pick<OpenWhiskApi, 'putPackage' | 'putAction' | 'deleteAction' | 'invoke'>;
  readonly store: Pick<ActivationStore, 'fetch'>;
  readonly namespace: string;
}

export interface ReplayRequest extends ScaleRequest {
  readonly scenario: Scenario;
  readonly source: WorkloadSource;
  readonly seed: number;
  readonly minCalls: number;
  /** Calls count as lost once no record has been added for this long. */
  readonly patienceMs: number;
}

export interface ReplayReport extends Summary {
  readonly scenario: string;
  readonly arrivals: string;
  readonly synthetic: boolean;
  readonly seed: number;
  readonly scale: Scale;
  /** From the start of sending until the last record was read. */
  readonly seconds: number;
  readonly failedReads: number;
}

/** Checks both servers, so that a mistake in either shows before any call is sent. */
export async function connectCluster(settings: ClusterSettings): Promise<ClusterClients> {
  const api = new OpenWhiskApi(settings.openWhisk);
  const store = new ActivationStore(settings.couchDb);
  const namespace = await api.namespace();
  await store.check();
  return { api, store, namespace };
}

export async function replay(
  cluster: ClusterClients,
  request: ReplayRequest,
  log: (line: string) => void,
  clock: Clock = systemClock,
): Promise<{ report: ReplayReport; records: CallRecord[] }> {
  const { scenario, source, seed } = request;
  const plan = planCalls(scenario, source, seed, request.minCalls);
  const scale = chooseScale(scenario, plan, request);
  await deployActions(cluster.api, new Set(plan.calls.map((call) => call.spec)), scale);

  const sendingSeconds = Math.round((plan.durationMs * scale.timeScale) / 1000);
  log(`sending ${plan.calls.length} calls over ${sendingSeconds} s (${describeScale(scale)})`);
  const startMs = clock.nowMs();
  const pace = { timeScale: scale.timeScale, patienceMs: request.patienceMs };
  const { records: all, failedReads } = await fire(cluster, plan, pace, log, clock);
  const records = all.filter((_, index) => plan.calls[index]!.atMs >= plan.warmUpMs);
  const report = {
    scenario: scenario.name,
    arrivals: source.description,
    synthetic: source.synthetic,
    seed,
    scale,
    seconds: (clock.nowMs() - startMs) / 1000,
    failedReads,
    ...summarise(records),
  };
  return { report, records };
}

/** Why the replay does not count as a measurement, if it does not. */
export function problemOf(report: ReplayReport): string | undefined {
  if (report.lostByReason['no-record'] === report.calls) {
    return 'CouchDB has a record of none of the calls; check WHISKRANK_COUCHDB_DATABASE';
  }
  if (report.lost > 0) return `${report.lost} of ${report.calls} calls were lost`;
  return report.completed === 0 ? 'no call completed' : undefined;
}

/** Sends the calls to actions that are deployed, and gives their records in the same order. */
export async function fire(
  { api, store, namespace }: ClusterClients,
  { calls }: Plan,
  { timeScale, patienceMs }: { timeScale: number; patienceMs: number },
  log: (line: string) => void,
  clock: Clock = systemClock,
): Promise<{ records: CallRecord[]; activations: Collection['byId']; failedReads: number }> {
  const progress = throttled(log, clock);
  const sent = await sendCalls(api, calls, timeScale, clock, (count) =>
    progress(`sent ${count} of ${calls.length} calls`),
  );
  const activationIds = sent.flatMap(({ answer }) =>
    answer.kind === 'accepted' ? [answer.activationId] : [],
  );
  const collection = await collectActivations(
    store,
    { namespace, activationIds },
    patienceMs,
    clock,
    (count) => progress(`waiting for the records of ${count} calls`),
  );
  if (collection.finalError) log(collection.finalError);
  const { byId: activations, failedReads } = collection;
  return { records: sent.map((call) => recordOf(call, collection)), activations, failedReads };
}

function throttled(log: (line: string) => void, clock: Clock): (line: string) => void {
  let lastMs = clock.nowMs();
  return (line) => {
    if (clock.nowMs() - lastMs < PROGRESS_INTERVAL_MS) return;
    lastMs = clock.nowMs();
    log(line);
  };
}
