import { resolveScheduler } from '../../adapters/policies/resolve-policy';
import { printNotices } from '../../adapters/process/notices';
import type { SchedulerDefinition, SimulatedEnvironment } from '../../core/episodes/environment';
import { openSimulation } from '../../evaluation/open-simulation';
import { InputError } from '../../lib/input-error';
import { mean } from '../../lib/statistics';
import { distinctEpisodes } from '../../workloads/workload';
import { trainingSeedOf } from '../runner/seeds';
import { searchSettings, type Choices } from './search';

/** An episode with a warm-up is long, and is an average in itself. */
const DEFAULT_EPISODES = { cold: 25, inService: 1 };

export interface TuningRequest {
  /** The settings are added to its end, so in `POLICY+KEEPER` they are the keeper's. */
  readonly name: string;
  /** Each is `SETTING=A,B...`. */
  readonly tries: readonly string[];
  readonly scenarios: readonly string[];
  readonly traces?: readonly string[];
  readonly overrides?: readonly string[];
  readonly episodes?: number;
  readonly seed: number;
}

/** A scenario on one trace. */
export interface TuningCase {
  readonly scenario: string;
  readonly arrivals: string;
  readonly episodes: number;
  /** It has a warm-up, and so is judged by added delay and not by completion time. */
  readonly isInService: boolean;
}

export interface OpenCase extends TuningCase {
  readonly environment: SimulatedEnvironment;
}

export interface TuningTrial {
  readonly policy: string;
  /** The geometric mean of `eachMs`. */
  readonly meanMs: number;
  /** One for each case. */
  readonly eachMs: readonly number[];
}

export interface Tuning {
  readonly simulated: true;
  readonly seed: number;
  readonly cases: readonly TuningCase[];
  /** The name as it was given, which is among the trials. */
  readonly start: string;
  /** The best comes first. */
  readonly trials: readonly TuningTrial[];
}

/** Searches for a rule's, a keeper's or a module's best settings, on workloads that `evaluate` never draws. */
export async function tune(request: TuningRequest): Promise<Tuning> {
  const { name, seed } = request;
  const choices = parseChoices(request.tries);
  // Every value is checked before the first run, which may take long.
  for (const [setting, values] of Object.entries(choices)) {
    for (const value of values) await resolveScheduler(`${name}:${setting}=${value}`);
  }
  const cases = await openCases(request);
  const trials = await searchSettings(name, choices, async (policy) => {
    const eachMs = await playCases(cases, await resolveScheduler(policy));
    const loss = Math.exp(mean(eachMs.map(Math.log)));
    console.error(`tried ${policy}: ${loss.toFixed(1)} ms`);
    return { policy, loss, eachMs };
  });
  return {
    simulated: true,
    seed,
    cases: cases.map(({ scenario, arrivals, episodes, isInService }) => {
      return { scenario, arrivals, episodes, isInService };
    }),
    start: name,
    trials: trials.map(({ policy, loss, eachMs }) => ({ policy, meanMs: loss, eachMs })),
  };
}

/** The mean added delay or completion time in each case. */
export async function playCases(
  cases: readonly Omit<OpenCase, 'scenario' | 'arrivals'>[],
  scheduler: SchedulerDefinition,
): Promise<number[]> {
  const eachMs: number[] = [];
  for (const { environment, episodes, isInService } of cases) {
    let [calls, totalMs] = [0, 0];
    for (let workload = 0; workload < episodes; workload++) {
      await environment.streamEpisode(scheduler, { workload, attempt: 0 }, (call) => {
        calls++;
        totalMs += call.fctMs - (isInService ? call.warmRunMs! : 0);
      });
    }
    eachMs.push(totalMs / calls);
  }
  return eachMs;
}

function parseChoices(tries: readonly string[]): Choices {
  const choices = new Map<string, string[]>();
  for (const text of tries) {
    const [, setting, list] = /^\s*([\w-]+)\s*=([^:]*[^:,\s][^:]*)$/.exec(text) ?? [];
    if (!setting) throw new InputError(`--try ${text}: write it as SETTING=A,B`);
    const values = list!.split(',').map((value) => value.trim());
    choices.set(setting, [...(choices.get(setting) ?? []), ...values.filter(Boolean)]);
  }
  return Object.fromEntries(choices);
}

async function openCases(request: TuningRequest): Promise<OpenCase[]> {
  const { overrides, seed } = request;
  const cases: OpenCase[] = [];
  for (const name of request.scenarios) {
    for (const trace of request.traces ?? [undefined]) {
      const choice = { scenario: name, trace, overrides, seed: trainingSeedOf(seed) };
      const { scenario, source, environment } = await openSimulation(choice);
      printNotices(source);
      const isInService = scenario.warmUpMs > 0 && !scenario.workflow;
      const wanted = request.episodes ?? DEFAULT_EPISODES[isInService ? 'inService' : 'cold'];
      const episodes = distinctEpisodes(source, wanted);
      const arrivals = source.description;
      cases.push({ scenario: scenario.name, arrivals, episodes, isInService, environment });
    }
  }
  return cases;
}
