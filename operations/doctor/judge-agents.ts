import type { Aged } from '../../adapters/redis/reports';
import { describePause } from '../../core/protocol/keeper-pauses';
import {
  hasManyWrongGuesses,
  namespacesText,
  RECENT_GUESSES,
  type AgentReport,
  type ContainersReport,
  type SomeInvokers,
  type ViewReport,
} from '../../core/protocol/reports';
import { STOCK } from '../../core/registry/openwhisk-schedulers';
import { note, problem, type Finding } from './facts';

/** A few records may be lost in a restart or an outage. */
const MANY_CALLS_WITHOUT_TIMING = 10;

/** `agents` are the live ones. */
export function* judgeAgents(agents: readonly Aged<AgentReport>[]): Iterable<Finding> {
  if (agents.length === 0) {
    yield problem(
      'agent-down',
      'No agent is reporting, so Kafka and the collectors were not checked.',
      'Start `whiskrank agent` with the same Redis, database and prefix.',
    );
    return;
  }
  const serving = agents.filter(({ role, ready }) => role === 'active' && ready);
  // After a take-over, the last report of the former agent is live for a few seconds more.
  const [active] = serving.sort((a, b) => a.ageMs - b.ageMs);
  if (!active) {
    yield problem(
      'agent-not-ready',
      'Agents are running, but none is both active and ready.',
      'A start or a take-over takes a few seconds. If it lasts, read their logs.',
    );
  }
  for (const agent of agents) yield* judgeAnyAgent(agent);
  if (active) yield* judgeActiveAgent(active);
  const policies = new Set(
    agents.map(({ policy, model }) => (model ? `${policy} (${model.slice(0, 12)})` : policy)),
  );
  if (policies.size > 1) {
    yield problem(
      'agents-differ',
      `The agents have different policies, so a take-over would change it: ${[...policies].join(', ')}.`,
      'Give them all the same WHISKRANK_POLICY and model file.',
    );
  }
  const keepers = new Set(agents.flatMap(({ containers }) => containers?.keeper ?? []));
  if (keepers.size > 1) {
    yield problem(
      'agents-differ',
      `The agents have different keepers, so a take-over would change it: ${[...keepers].join(', ')}.`,
      'Give them all the same WHISKRANK_CONTAINERS.',
    );
  }
  if (!agents.some(({ role }) => role === 'standby')) {
    yield note(
      'no-standby',
      'There is no standby agent. While the agent is down, OpenWhisk places the calls.',
      'Start a second `whiskrank agent` with the same settings.',
    );
  }
}

function* judgeAnyAgent({ id, kafka, swap, policy }: Aged<AgentReport>): Iterable<Finding> {
  if (kafka === 'unreachable') {
    yield problem(
      'kafka-down',
      `Agent ${id} cannot reach Kafka.`,
      "Start Kafka, or mend the agent's WHISKRANK_KAFKA_ variables; its log gives the reason.",
    );
  }
  if (swap?.refusal) {
    yield problem(
      'swap-refused',
      `Agent ${id} refused the last swap and keeps ${policy}: ${swap.refusal}`,
      'Run `whiskrank swap` with a policy that it can load, or with the one that it has.',
    );
  }
}

function* judgeActiveAgent(report: AgentReport): Iterable<Finding> {
  const { kafka, callsWithoutTiming, usableInvokers, unsampledInvokers } = report;
  if (report.guardTripped) {
    const banned = report.bannedNamespaces;
    const whose = banned?.count ? `the calls of ${namespacesText(banned)}` : 'all calls';
    yield problem(
      'guard-tripped',
      `The guard has taken ${report.policy} out of service, so OpenWhisk places ${whose}.`,
      'Put a better policy in service with `whiskrank swap`; see docs/operating.md.',
    );
  }
  if (kafka === 'off') {
    yield note(
      'kafka-off',
      'The agent does not follow Kafka, so it has no measured start-up and run times.',
      'Give it WHISKRANK_KAFKA_BROKERS.',
    );
  } else if (kafka === 'connected' && callsWithoutTiming >= MANY_CALLS_WITHOUT_TIMING) {
    yield problem(
      'events-off',
      `The last ${callsWithoutTiming} calls ended without a timing record.`,
      'Set CONFIG_whisk_userEvents_enabled=true on every invoker, and check WHISKRANK_KAFKA_TOPIC.',
    );
  }
  if (usableInvokers === 0) {
    yield problem(
      'no-invokers',
      'The agent knows of no usable invoker.',
      'See that the plugin is loaded and that the invokers run. Those that still have ' +
        "FPC's providers never report to the controller; see docs/installing.md.",
    );
  }
  if (unsampledInvokers.count > 0) {
    yield problem(
      'collector-stale',
      `No fresh sample has come for ${named(unsampledInvokers)}.`,
      'Start or restart `whiskrank collector` there, with that WHISKRANK_INVOKER_ID.',
    );
  }
  if (report.view) yield* judgeView(report.view);
  if (report.containers) yield* judgeContainers(report.containers);
}

function* judgeContainers(report: ContainersReport): Iterable<Finding> {
  const { keeper, pause, reportingInvokers, unreportingInvokers, strayInvokers } = report;
  if (keeper === STOCK) return;
  if (unreportingInvokers.count > 0) {
    yield note(
      'invoker-without-plugin',
      `No pool is reported by ${named(unreportingInvokers)}, where OpenWhisk keeps the containers.`,
      'Give the invoker the plugin and WHISKRANK_REDIS_URL, or read its log if it has them.',
    );
  }
  if (pause && reportingInvokers > 0) {
    yield note(
      'keeper-paused',
      `OpenWhisk's own rules keep the containers, and not ${keeper}, since ${describePause(pause)}.`,
      'The keeper is in force while the agent places the calls of all namespaces.',
    );
  } else if (strayInvokers.count > 0) {
    yield problem(
      'keeper-not-followed',
      `The keeper ${keeper} is in force, and is not followed by ${named(strayInvokers)}.`,
      'A change takes a second or two. If it lasts, see that the agent may write the key PREFIX:keeper.',
    );
  }
}

function* judgeView({ wrongGuesses, invokersWithoutReuse }: ViewReport): Iterable<Finding> {
  if (invokersWithoutReuse.count > 0) {
    yield problem(
      'containers-not-reused',
      `Idle containers are not reused on ${named(invokersWithoutReuse)}, so calls there start cold.`,
      "Read that invoker's log for failures to pause, resume or collect logs, each of which " +
        'destroys the container. If runc fails, set CONFIG_whisk_docker_containerFactory_useRunc=false.',
    );
  }
  if (hasManyWrongGuesses(wrongGuesses)) {
    yield problem(
      'many-wrong-guesses',
      `${wrongGuesses} of the last ${RECENT_GUESSES} or fewer guesses of warm or cold were wrong.`,
      'Give the plugin to every controller, and see that nothing else removes action containers.',
    );
  }
}

function named({ count, ids }: SomeInvokers): string {
  const more = count > ids.length ? ` and ${count - ids.length} more` : '';
  return `${count === 1 ? 'invoker' : 'invokers'} ${ids.join(', ')}${more}`;
}
