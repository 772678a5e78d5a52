import type { Aged } from '../../adapters/redis/reports';
import type { ControllerReport } from '../../core/protocol/reports';
import { describeRivals, RIVAL_REMEDY } from '../../core/protocol/rivals';
import { note, problem, type Facts, type Finding, type LogFacts, type Throttles } from './facts';

/** The default throttles of OpenWhisk's Ansible scripts and of its Helm chart. */
const DEFAULT_INVOCATIONS_PER_MINUTE = 60;
const DEFAULT_CONCURRENT_INVOCATIONS = 30;

const SELECT_PLUGIN =
  'CONFIG_whisk_spi_LoadBalancerProvider to org.apache.openwhisk.core.loadBalancer.WhiskRankBalancer';
const REBUILD = 'Build the jar against the image that you run: `openwhisk-patch/build.sh IMAGE`.';

/** `plugins` are the live ones, or undefined if Redis could not be asked. */
export function* judgeControllers(
  controller: Facts['controller'],
  plugins: readonly Aged<ControllerReport>[] | undefined,
): Iterable<Finding> {
  if (controller.state === 'not-configured') {
    yield note(
      'controller-not-checked',
      'No usable address of the controller is set, so whether it answers was not checked.',
      "Give --controller URL, or set WHISKRANK_OPENWHISK_URL or wsk's APIHOST.",
    );
  } else if (controller.state === 'failed') {
    yield problem(
      'controller-down',
      controller.reason,
      'Start it, or mend its address. If it will not start, give its log with --controller-log.',
    );
  }
  if (plugins?.length === 0) yield noPlugin(controller.state === 'seen');
  for (const sentence of describeRivals(plugins ?? [])) {
    yield problem('shared-prefix', sentence, RIVAL_REMEDY);
  }
  for (const plugin of plugins ?? []) yield* judgePlugin(plugin);
  const throttles: Throttles[] = [...(plugins ?? [])];
  if (controller.state === 'seen') throttles.push(controller.value);
  yield* judgeThrottles(throttles);
}

function noPlugin(controllerAnswers: boolean): Finding {
  if (!controllerAnswers) {
    return problem(
      'no-controller',
      "No controller's plugin is reporting to this Redis.",
      'Start a controller with the plugin (docs/installing.md), and the same Redis, database and prefix.',
    );
  }
  return problem(
    'plugin-not-loaded',
    'The controller answers, but no plugin is reporting: it is not loaded, or has another Redis.',
    `Put the jar in /controller/ext-lib, set ${SELECT_PLUGIN}, and check its WHISKRANK_REDIS_URL. ` +
      '--controller-log shows which balancer it runs.',
  );
}

function* judgePlugin({ id, ...report }: Aged<ControllerReport>): Iterable<Finding> {
  if (report.builtFor !== report.runningOn) {
    yield problem(
      'plugin-wrong-build',
      `Controller ${id} runs on ${report.runningOn}, but its plugin was built for ${report.builtFor}.`,
      REBUILD,
    );
  }
  if (/\bFPC/.test(report.entitlementProvider)) {
    yield problem(
      'fpc-on',
      `Controller ${id} still has FPC's entitlement provider, so its concurrency throttle does nothing.`,
      'Set CONFIG_whisk_spi_EntitlementSpiProvider to ' +
        'org.apache.openwhisk.core.entitlement.LocalEntitlementProvider.',
    );
  }
}

function* judgeThrottles(throttles: readonly Throttles[]): Iterable<Finding> {
  const defaults: { limit: string; variable: string }[] = [];
  if (throttles.some((each) => each.invocationsPerMinute === DEFAULT_INVOCATIONS_PER_MINUTE)) {
    const limit = `${DEFAULT_INVOCATIONS_PER_MINUTE} calls a minute`;
    defaults.push({ limit, variable: 'LIMITS_ACTIONS_INVOKES_PERMINUTE' });
  }
  if (throttles.some((each) => each.concurrentInvocations === DEFAULT_CONCURRENT_INVOCATIONS)) {
    const limit = `${DEFAULT_CONCURRENT_INVOCATIONS} calls at once`;
    defaults.push({ limit, variable: 'LIMITS_ACTIONS_INVOKES_CONCURRENT' });
  }
  if (defaults.length === 0) return;
  yield problem(
    'default-throttles',
    `OpenWhisk's default throttles refuse more than ${defaults.map(({ limit }) => limit).join(' or ')} ` +
      'from a namespace without limits of its own.',
    `Raise the controller's ${defaults.map(({ variable }) => variable).join(' and ')}.`,
  );
}

export function* judgeLog(log: LogFacts): Iterable<Finding> {
  switch (log.start) {
    case 'not-shown':
      yield note(
        'log-inconclusive',
        "The controller's log shows neither a start nor an error that the doctor knows.",
        'Give the log from its beginning, with the standard error stream.',
      );
      break;
    case 'jar-missing':
      yield problem(
        'plugin-not-loaded',
        "The controller's log shows that it did not find the plugin's class.",
        'Put the jar in /controller/ext-lib, where the controller can read it.',
      );
      break;
    case 'wrong-build':
      yield problem(
        'plugin-wrong-build',
        `The controller's log shows ${log.error}, the sign of a jar built for another controller.`,
        REBUILD,
      );
      break;
    case 'bad-setting':
      yield problem(
        'plugin-bad-setting',
        `The plugin refused to start over ${log.settings.join(', ') || 'a setting'}.`,
        'Mend what the line "WhiskRank cannot start" in the log names.',
      );
      break;
    case 'fpc':
      yield problem(
        'fpc-on',
        "The controller's log shows FPC's balancer, which chooses no invoker for a call.",
        'Drain the cluster, and set the four providers of docs/installing.md on controllers and invokers.',
      );
      break;
    case 'started':
      if (log.balancer === 'WhiskRankBalancer') break;
      yield problem(
        'plugin-not-loaded',
        `The controller's log shows that it runs ${log.balancer}.`,
        `Set ${SELECT_PLUGIN}.`,
      );
  }
}
