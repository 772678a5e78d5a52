import { z } from 'zod';
import type { KeeperModule } from '../adapters/modules/keeper-contract';
import type { CallResult } from '../core/episodes/call-result';
import type { ClusterUsage, EpisodeKey } from '../core/episodes/environment';
import { Reads } from '../core/view/reads';
import { compareSimulated } from '../evaluation/compare-simulated';
import { comparisonJson, type ComparisonJson } from '../evaluation/comparison';
import { openSimulation } from '../evaluation/open-simulation';
import { clusterOf, type ClusterFacts, type Run } from '../evaluation/outcome';
import { provenanceOf, type Provenance } from '../evaluation/provenance';
import { InputError, parseInput } from '../lib/input-error';
import { SteppedEpisode } from '../simulator/stepped-episode';
import { distinctEpisodes } from '../workloads/workload';
import { keeperOf, schedulerOf, type Entrant } from './entrants';
import { stepOf, type Step } from './steps';

const DEFAULT_EPISODES = 10;

export interface ScenarioOptions {
  /** A trace's file or folder. Without one, the arrivals are synthetic. */
  readonly trace?: string;
  /** Changes to the scenario's fields, by path: `{ 'invokers.0.count': 20 }`. */
  readonly set?: Readonly<Record<string, unknown>>;
  readonly seed?: number;
}

/** What `evaluate --json` prints. Where an import's forecast is withheld, the differences are null. */
export type Comparison = Run & ComparisonJson;

/** A simulated cluster and its traffic. Equal episodes, numbered from 0, have equal calls. */
export interface Scenario {
  readonly name: string;
  readonly cluster: ClusterFacts;
  /** The ways in which the traffic falls short of the scenario. */
  readonly notices: readonly string[];
  run(
    entrant: Entrant,
    options?: { readonly episode?: number },
  ): Promise<{ calls: CallResult[]; usage: ClusterUsage }>;
  /** Runs to an episode's first decision. You then make each of them. */
  begin(options?: {
    readonly episode?: number;
    readonly holds?: boolean;
    readonly keeper?: string | KeeperModule;
  }): Promise<Step>;
  compare(
    entrants: readonly Entrant[],
    options?: { readonly episodes?: number; readonly reference?: string },
  ): Promise<Comparison>;
}

/** Opens a built-in scenario, such as `paper` or `service`, or a YAML file. */
export async function loadScenario(
  nameOrFile: string,
  { trace, set = {}, seed = 1 }: ScenarioOptions = {},
): Promise<Scenario> {
  const overrides = Object.entries(set).map(([path, value]) => `${path}=${JSON.stringify(value)}`);
  const choice = { scenario: nameOrFile, trace, overrides, seed: wholeNumber('seed', seed, 0) };
  const opened = await openSimulation(choice);
  const { scenario, source, environment } = opened;
  let provenance: Provenance | undefined;
  return {
    name: scenario.name,
    cluster: clusterOf(scenario),
    notices: source.notices ?? [],
    async run(entrant, { episode = 0 } = {}) {
      const [scheduler, key] = [await schedulerOf(entrant), keyOf(episode)];
      const calls: CallResult[] = [];
      const usage = await environment.streamEpisode(scheduler, key, (call) => calls.push(call));
      return { calls, usage };
    },
    async begin({ episode = 0, holds = false, keeper: wanted } = {}) {
      const [keeper, key] = [await keeperOf(wanted), keyOf(episode)];
      const stepped = new SteppedEpisode({ reads: Reads.Work, holds });
      const first = await stepped.begin((policy, sink) =>
        environment.streamEpisode({ name: 'stepped', keeper, create: () => policy }, key, sink),
      );
      return stepOf(stepped, first, holds);
    },
    async compare(entrants, { episodes: wanted = DEFAULT_EPISODES, reference } = {}) {
      const policies = await Promise.all(entrants.map(schedulerOf));
      if (
        policies.length === 0 ||
        new Set(policies.map(({ name }) => name)).size < policies.length
      ) {
        throw new InputError('compare needs at least one entrant, and a name of its own for each');
      }
      const episodes = distinctEpisodes(source, wholeNumber('episodes', wanted, 1));
      provenance ??= await provenanceOf(choice);
      const plan = { policies, episodes, reference, seed, overrides, provenance };
      const { run, comparison } = await compareSimulated(opened, plan);
      return { ...run, ...comparisonJson(comparison) };
    },
  };
}

function keyOf(episode: number): EpisodeKey {
  return { workload: wholeNumber('episode', episode, 0), attempt: 0 };
}

function wholeNumber(name: string, value: number, min: number): number {
  return parseInput(z.int().min(min), value, name);
}
