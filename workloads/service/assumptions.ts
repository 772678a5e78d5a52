import { sum } from '../../lib/statistics';
import type { Scenario } from '../scenario';
import type { Load } from './load';
import type { PlayedFunction } from './played-function';
import type { ServiceTrace } from './service-trace';
import type { ServiceSettings } from './settings';

const HOUR_MS = 3_600_000;
const TIMER_PLACES = { own: 'at a second of their own', zero: 'at second 0', random: 'at random' };

interface PlayedService {
  readonly trace: ServiceTrace;
  readonly functions: readonly PlayedFunction[];
  readonly load: Load;
  readonly scenario: Scenario;
}

/** Says what is played on what, how the trace was changed, and what is assumed. */
export function serviceNotices(
  { trace, functions, load, scenario }: PlayedService,
  settings: ServiceSettings,
): string[] {
  const { invokers, traffic, warmUpMs } = scenario;
  const total = (each: (group: Scenario['invokers'][number]) => number): number =>
    sum(invokers.map((group) => group.count * each(group)));
  const sampled =
    trace.allFunctions > functions.length ? ` sampled from ${trace.allFunctions}` : '';
  const memoryMb = total((group) => group.memoryMb);
  const tracedCalls = sum(trace.functions.map(({ series }) => sum(series.counts)));
  const keptShare = sum(load.calls) / (settings.rateFactor * tracedCalls);
  return [
    `${functions.length} functions${sampled}, for ${traffic.windowMinutes} min after a warm-up of ` +
      `${warmUpMs / 60_000} min, on ${total(() => 1)} invokers with ${total(({ cores }) => cores)} ` +
      `cores and ${(memoryMb / 1024).toFixed(1)} GB in all; one container for each function takes ` +
      `${(load.oneEachMb / 1024).toFixed(1)} GB`,
    ...listed('drawn from the distribution of Azure 2019', [
      ofSome(functions, (one) => !one.hasOwnRunTimes, 'the run times of #'),
      ofSome(functions, (one) => !one.hasOwnMemory, 'the memory of #'),
    ]),
    ...listed('changed', [
      settings.rateFactor !== 1 && `calls come ${settings.rateFactor} times as often`,
      ofSome(
        functions,
        (one) => one.isThinned,
        `# thinned to at most ${settings.maxCallsPerMinute} calls a minute and ${settings.maxRunningCalls} running, ` +
          `which leaves ${percent(keptShare)} of all calls`,
      ),
      ofSome(functions, (one) => one.runs.isCut, `runs of # cut to ${settings.maxRunMs / 1000} s`),
      trace.functions.some(({ podMemoryMb }) => podMemoryMb) &&
        `a container has ${percent(settings.podMemoryShare)} of its pod's memory limit`,
      ofSome(
        functions,
        (one) => one.isMemoryCut,
        `memory of # cut to ${settings.maxFunctionMb} MB`,
      ),
    ]),
    ...listed('assumed', assumptionsOf(functions, settings, !!trace.functions[0]!.imported)),
  ];
}

function assumptionsOf(
  functions: readonly PlayedFunction[],
  settings: ServiceSettings,
  isImported: boolean,
): (string | false)[] {
  const { meanUpdateEveryMs, createMs, initMs, concurrency } = settings;
  const unmeasured = [
    ofSome(functions, ({ spec }) => spec.threads === 1, '# computing and the rest waiting'),
    `mean starts of ${createMs} ms to create and ${initMs} ms to initialise`,
    ofSome(functions, ({ spec }) => (spec.callers ?? 1) > 1, `# with ${settings.callers} callers`),
    concurrency > 1 && `${concurrency} calls at once in a container`,
  ];
  return [
    ofSome(functions, (one) => one.isTimer, `# on timers, ${TIMER_PLACES[settings.timers]}`),
    !functions[0]!.series.offsetsUs && 'other calls at random in their minute',
    ...(isImported ? [] : unmeasured),
    meanUpdateEveryMs !== null && `an update every ${precise(meanUpdateEveryMs / HOUR_MS)} h`,
    settings.crashShare > 0 && `${percent(settings.crashShare)} of calls crash`,
    `a time limit of ${settings.timeoutMs / 1000} s`,
  ];
}

/** `text` has # where the number of functions goes. It is false if there are none. */
function ofSome(
  functions: readonly PlayedFunction[],
  isOne: (played: PlayedFunction) => boolean,
  text: string,
): string | false {
  const { length } = functions.filter(isOne);
  return length > 0 && text.replace('#', `${length} function${length === 1 ? '' : 's'}`);
}

function listed(title: string, items: readonly (string | false)[]): string[] {
  const text = items.filter((item) => item !== false).join('; ');
  return text ? [`${title}: ${text}`] : [];
}

function percent(share: number): string {
  return `${precise(100 * share)} %`;
}

function precise(value: number): number {
  return Number(value.toPrecision(3));
}
