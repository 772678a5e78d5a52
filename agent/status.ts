import { Turns } from '../adapters/process/turns';
import { VERSION } from '../adapters/process/version';
import type { PolicyDefinition } from '../core/policies/policy';
import { PROTOCOL_VERSION, type InvokerInfo } from '../core/protocol/controller-messages';
import { someNamespacesOf, someOf, type AgentReport } from '../core/protocol/reports';
import { ORDER_REVISION } from '../core/protocol/swap';
import type { ClusterView } from '../core/view/cluster-view';
import type { AgentCounters } from './counters';
import type { Dispatcher } from './dispatcher';
import type { ExperimentWatch } from './experiment-watch';
import type { KeeperWatch } from './keeper-watch';
import type { RolloutInForce } from './rollout-in-force';
import type { ViewHealth } from './view-health';

const MAX_VERSIONS_REPORTED = 10;
/** Reading the clock costs more than looking at one invoker. */
const INVOKERS_A_STEP = 64;

/** What the routes and the report may read of a running agent. */
export interface AgentState {
  /** Whether it follows the stream, so that it answers, or could at once. */
  readonly ready: boolean;
  readonly kafkaState: AgentReport['kafka'];
  readonly swaps: { readonly configured: PolicyDefinition; readonly verdict: AgentReport['swap'] };
  /** Whether a controller has stepped aside for a rival. */
  readonly isPrefixShared: boolean;
  readonly rollout: RolloutInForce;
  readonly dispatcher: Dispatcher;
  readonly counters: AgentCounters;
  readonly viewHealth: ViewHealth;
  readonly keeper: Pick<KeeperWatch, 'report'>;
  readonly experiment: Pick<ExperimentWatch, 'look'>;
  /** The steady clock, which all times in the view are on. */
  nowMs(): number;
}

export type Summary = Pick<
  Required<AgentReport>,
  | 'ready'
  | 'role'
  | 'version'
  | 'policy'
  | 'model'
  | 'guardTripped'
  | 'bannedNamespaces'
  | 'kafka'
  | 'memoryBytes'
>;

export function summaryOf({ ready, kafkaState, dispatcher }: AgentState): Summary {
  return {
    ready,
    role: dispatcher.isActive ? 'active' : 'standby',
    version: VERSION,
    policy: dispatcher.policy.name,
    model: dispatcher.policy.model?.sha256 ?? null,
    guardTripped: dispatcher.isGuardTripped,
    bannedNamespaces: someNamespacesOf(dispatcher.bannedNamespaces),
    kafka: kafkaState,
    memoryBytes: process.memoryUsage.rss(),
  };
}

/**
 * The list of the controller that was heard last, since another may still be starting or already be
 * gone.
 */
export function listedInvokers({ invokers, positions }: ClusterView): readonly InvokerInfo[] {
  const lists = invokers.lists();
  const heard = lists.find(({ controller }) => controller === positions.lastHeard);
  return (heard ?? lists.at(-1))?.invokers ?? [];
}

/** It takes a large cluster in turns, between which calls are answered. */
export async function reportOf(state: AgentState, redisNowMs: () => number): Promise<AgentReport> {
  const { view } = state.dispatcher;
  const nowMs = state.nowMs();
  const turns = new Turns();
  const unsampled: number[] = [];
  const versions = new Set<string>();
  let usableInvokers = 0;
  for (const { id, status } of listedInvokers(view)) {
    if (status !== 'up') continue;
    if (++usableInvokers % INVOKERS_A_STEP === 0 && turns.isOver) await turns.next();
    const sample = view.invokers.get(id).freshSample(nowMs);
    if (!sample) unsampled.push(id);
    else if (sample.version) versions.add(sample.version);
  }
  return {
    v: PROTOCOL_VERSION,
    atMs: redisNowMs(),
    ...summaryOf(state),
    configured: state.swaps.configured.name,
    orderRevision: ORDER_REVISION,
    configuredModel: state.swaps.configured.model?.sha256 ?? null,
    swap: state.swaps.verdict,
    callsWithoutTiming: state.counters.callsWithoutTiming,
    usableInvokers,
    unsampledInvokers: someOf(unsampled),
    view: state.viewHealth.report(),
    containers: state.keeper.report(listedInvokers(view)),
    moves: view.invokers.leaving().flatMap((invoker) => {
      const actionsLeft = state.dispatcher.keeping.actionsLeftOn(invoker);
      return actionsLeft === undefined ? [] : [{ id: invoker.id, actionsLeft }];
    }),
    collectorVersions: [...versions].slice(0, MAX_VERSIONS_REPORTED),
  };
}
