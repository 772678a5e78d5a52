import { Registry } from 'prom-client';
import type { ReasonCounts } from '../../adapters/process/reason-counts';
import type { DeclineReason } from '../../core/scheduling/commands';
import type { WorkflowState } from '../../core/workflows/workflow-state';
import { BYTES_PER_MB } from '../../lib/units';
import { MODES_IN_FORCE } from '../rollout-in-force';
import { listedInvokers, summaryOf, type AgentState } from '../status';
import { ClusterTotals } from './cluster-totals';
import { FALLBACK_WORDS } from './explanation';
import { MEMORY_STATES } from './invoker-memory';
import type { Monitor } from './monitor';
import { Scrape, type Reading } from './scrape';

export const METRICS_CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

const DECLINE_REASONS: DeclineReason[] = [
  'no-usable-invoker',
  'bad-scores',
  'policy-error',
  'guard',
];

/** In Prometheus's text format. No series is of one invoker, and only deadlines are by action. */
export async function metricsOf(state: AgentState, monitor: Monitor): Promise<string> {
  const totals = await ClusterTotals.of(state);
  const scrape = new Scrape();
  addAgent(scrape, state);
  addRollout(scrape, state);
  addCalls(scrape, state, monitor);
  addCluster(scrape, totals);
  addContainers(scrape, state, monitor);
  addWorkflows(scrape, [...state.dispatcher.workflows.states.values()]);
  addProcess(scrape);
  for (const histogram of Object.values(monitor.durations.histograms)) {
    scrape.registry.registerMetric(histogram);
  }
  return scrape.registry.metrics();
}

function addAgent(scrape: Scrape, state: AgentState): void {
  const { ready, role, version, policy, model, guardTripped, bannedNamespaces, kafka } =
    summaryOf(state);
  scrape.info('whiskrank_agent_info', "The version, the policy in service and its model's hash.", {
    version,
    policy,
    model: model ?? '',
  });
  scrape.gauge('whiskrank_ready', '1 if the agent follows the event stream.', Number(ready));
  scrape.gauge('whiskrank_active', '1 if active, 0 for a standby.', Number(role === 'active'));
  scrape.gauge(
    'whiskrank_guard_tripped',
    '1 while the policy is banned for anybody.',
    Number(guardTripped),
  );
  scrape.gauge(
    'whiskrank_guard_banned_namespaces',
    'Namespaces for which the policy is banned while it serves the others.',
    bannedNamespaces.count,
  );
  scrape.gauge(
    'whiskrank_prefix_shared',
    '1 while a second cluster, or a second controller with one id, uses the prefix.',
    Number(state.isPrefixShared),
  );
  scrape.gauge('whiskrank_kafka_state', '1 for the state of the connection to Kafka.', [
    'state',
    { off: 0, connected: 0, unreachable: 0, [kafka]: 1 },
  ]);
}

function addRollout(scrape: Scrape, { rollout }: AgentState): void {
  const { mode, namespaces, controllers } = rollout;
  scrape.gauge('whiskrank_rollout_mode', '1 for the mode that the controllers are in.', [
    'mode',
    Object.fromEntries(MODES_IN_FORCE.map((one) => [one, Number(one === mode)])),
  ]);
  scrape.gauge('whiskrank_enrolled_namespaces', 'Absent if all are enrolled.', namespaces?.count);
  scrape.gauge('whiskrank_controllers', 'Controllers whose plugin reports.', controllers);
}

function addCalls(scrape: Scrape, { counters, dispatcher }: AgentState, monitor: Monitor): void {
  const count = (name: string, help: string, reading: Reading): void =>
    scrape.counter(`whiskrank_${name}_total`, help, reading);
  const fallbacks = byReason(counters.fallbacks, FALLBACK_WORDS.keys());
  count('answers', 'Rankings sent.', counters.answers);
  count('placed_by_agent', 'Calls placed by a ranking.', counters.placedByAgent);
  count(
    'placed_by_standing_answer',
    'Calls placed by an earlier ranking, without a question.',
    counters.placedByStandingAnswer,
  );
  count('fallbacks', "Calls placed by OpenWhisk's own algorithm.", fallbacks);
  count(
    'planned_fallbacks',
    'Calls that the roll-out gave to OpenWhisk.',
    counters.plannedFallbacks,
  );
  count(
    'unplanned_fallbacks',
    'Calls that OpenWhisk had to place instead.',
    counters.unplannedFallbacks,
  );
  count('failed_calls', 'Calls that failed, by whose fault.', [
    'fault',
    monitor.actions.failedCalls,
  ]);
  count('declined', 'Calls that were not ranked.', byReason(counters.declined, DECLINE_REASONS));
  count('dropped', 'Messages given up.', byReason(counters.dropped, ['expired-arrival']));
  count('holds', 'Calls that were asked to wait.', counters.holds);
  scrape.gauge('whiskrank_held_calls', 'Calls that wait now.', dispatcher.heldCalls);
  count('shadow_decisions', 'Rankings made and not sent.', counters.shadowDecisions);
  count('shadow_comparisons', "Shadow decisions, by whether they matched OpenWhisk's choice.", [
    'result',
    monitor.recentCalls.shadow,
  ]);
  count('cold_starts', 'Calls that are known to have started cold.', counters.coldStarts);
  count('cold_starts_by_cause', 'Cold starts while this agent was active.', [
    'cause',
    monitor.turnover.coldStarts.totals,
  ]);
  count('warm_guesses', 'Guesses of warm or cold that a timing record judged.', [
    'result',
    { right: counters.rightWarmGuesses, wrong: counters.wrongWarmGuesses },
  ]);
  for (const result of ['met', 'missed'] as const) {
    const byAction = monitor.compliance.countsOf(result);
    count(`deadlines_${result}`, `Calls that ${result} their deadline.`, ['action', byAction]);
  }
  count('ignored_annotations', 'Calls with an annotation that the plugin could not read.', [
    'annotation',
    counters.ignoredAnnotations.toJSON(),
  ]);
  count('samples', 'Samples from the collectors.', counters.samples);
  count('timing_records', 'Timing records from Kafka.', counters.timingRecords);
  count('snapshot_requests', 'Requests to mend a gap in the stream.', counters.snapshotRequests);
}

function addCluster(scrape: Scrape, totals: ClusterTotals): void {
  const { oldestSampleAgeMs, withoutFreshSample, mostCallsInFlight } = totals;
  const gauge = (name: string, help: string, reading: Reading): void =>
    scrape.gauge(`whiskrank_${name}`, help, reading);
  gauge('invokers', 'Invokers by health.', ['status', totals.byStatus]);
  gauge('draining_invokers', 'Invokers that are being drained or brought back.', [
    'phase',
    totals.byDrainPhase,
  ]);
  gauge('unusable_invokers', 'Invokers that are neither up nor drained.', totals.unusable);
  gauge('calls_in_flight', 'Calls on all invokers.', totals.callsInFlight);
  gauge('busiest_invoker_calls', 'The most calls on one invoker.', mostCallsInFlight);
  gauge('invoker_memory_bytes', 'User memory of healthy invokers.', totals.memoryMb * BYTES_PER_MB);
  gauge('reserved_memory_bytes', 'Memory that calls reserve.', totals.reservedMb * BYTES_PER_MB);
  gauge('container_memory_bytes', 'User memory, by the containers that have it.', [
    'state',
    Object.fromEntries(MEMORY_STATES.map((one) => [one, totals.containerMb[one] * BYTES_PER_MB])),
  ]);
  gauge('unsampled_invokers', 'Healthy invokers without a fresh sample.', withoutFreshSample);
  gauge(
    'oldest_sample_age_seconds',
    'The age of the oldest among the latest samples of healthy invokers.',
    oldestSampleAgeMs && oldestSampleAgeMs / 1000,
  );
}

function addContainers(
  scrape: Scrape,
  { counters, dispatcher, keeper }: AgentState,
  { turnover }: Monitor,
): void {
  const count = (name: string, help: string, reading: Reading): void =>
    scrape.counter(`whiskrank_${name}_total`, help, reading);
  const { reportingInvokers } = keeper.report(listedInvokers(dispatcher.view));
  const isInForce = Number(dispatcher.keeping.isInForce);
  scrape.gauge('whiskrank_keeper_in_force', '1 while a keeper commands the pools.', isInForce);
  scrape.gauge('whiskrank_reporting_invokers', 'Invokers that report a pool.', reportingInvokers);
  count('lost_containers', 'On all invokers, reported or inferred.', [
    'cause',
    turnover.losses.totals,
  ]);
  count('evictions', 'Containers that invokers report as evicted.', counters.evictions);
  count(
    'preparations',
    'Containers that invokers have started ahead of a call.',
    counters.preparations,
  );
  count(
    'unused_preparations',
    'Prepared containers that were gone before any call.',
    counters.unusedPreparations,
  );
  count(
    'refused_commands',
    'Commands that they have dropped.',
    byReason(counters.refusedCommands, []),
  );
}

function addWorkflows(scrape: Scrape, states: readonly WorkflowState[]): void {
  if (states.length === 0) return;
  const each = (valueOf: (state: WorkflowState) => number): Reading => [
    'workflow',
    Object.fromEntries(states.map((state) => [state.workflow.name, valueOf(state)])),
  ];
  for (const result of ['met', 'missed', 'failed'] as const) {
    const help = `Runs that ${result === 'failed' ? result : `${result} their target`}.`;
    scrape.counter(
      `whiskrank_workflow_runs_${result}_total`,
      help,
      each(({ counts }) => counts[result]),
    );
  }
  scrape.gauge(
    'whiskrank_workflow_target_seconds',
    "A workflow's target.",
    each(({ workflow }) => workflow.targetMs / 1000),
  );
  scrape.gauge(
    'whiskrank_workflow_last_run_seconds',
    "The end-to-end time of a workflow's last run; 0 before the first.",
    each(({ runs }) => (runs.at(-1)?.endToEndMs ?? 0) / 1000),
  );
}

/** Under the usual names. prom-client's default set would watch every garbage collection. */
function addProcess(scrape: Scrape): void {
  const { rss, heapUsed } = process.memoryUsage();
  const { user, system } = process.cpuUsage();
  scrape.gauge('process_resident_memory_bytes', 'Resident memory.', rss);
  scrape.gauge('nodejs_heap_size_used_bytes', 'Heap in use.', heapUsed);
  scrape.counter('process_cpu_seconds_total', 'User and system CPU time.', (user + system) / 1e6);
  scrape.gauge('process_start_time_seconds', 'Start since 1970.', performance.timeOrigin / 1000);
}

/** Known reasons start at 0, or `increase()` would miss the first of each. */
function byReason(counts: ReasonCounts, known: Iterable<string>): Reading {
  const zeros = Object.fromEntries([...known].map((reason) => [reason, 0]));
  return ['reason', { ...zeros, ...counts.toJSON() }];
}
