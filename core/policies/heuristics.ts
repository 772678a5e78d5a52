import { fixedPlannerNamed } from '../workflows/fixed-plans';
import { autoscaledNamed } from '../deadlines/autoscaled/definitions';
import { ChRlu } from './ch-rlu';
import { EarliestFinish } from './earliest-finish';
import { Greedy } from './greedy';
import { Hashing } from './hashing';
import { Hermod } from './hermod';
import { Hiku } from './hiku';
import { HikuHold } from './hiku-hold';
import { LeastConnections } from './least-connections';
import type { Planner, Policy, PolicyDefinition } from './policy';
import { PowerOfTwo } from './power-of-two';
import { PreferringHome } from './preferring-home';
import { RoundRobin } from './round-robin';
import { StaticRank } from './static-rank';
import { UniformRandom } from './uniform-random';

/** The best of `scripts/tune-heuristics.ts` on the training trace. */
const HERMOD = { callsPerCore: 0.125 };
const CH_RLU = { bound: 0.1, maxBound: 6, chainLength: 1 };
const EARLIEST_FINISH = { causedWeight: 8, coldPenalty: 16 };
const HIKU_HOLD = { patience: 1 };

/** The policies that need no model file and take no settings. */
export const HEURISTICS: readonly PolicyDefinition[] = [
  { name: 'hashing', create: (random) => new Hashing(random) },
  { name: 'greedy', create: (random) => new Greedy(random) },
  { name: 'round-robin', create: () => new RoundRobin() },
  { name: 'least-connections', create: () => new LeastConnections() },
  { name: 'static-rank', create: () => new StaticRank() },
  { name: 'hiku', create: (random) => new Hiku(random) },
  { name: 'hiku-hold', create: (random) => new HikuHold(HIKU_HOLD, random) },
  { name: 'hermod', create: () => new Hermod(HERMOD) },
  { name: 'ch-rlu', create: (random) => new ChRlu(CH_RLU, random) },
  { name: 'power-of-two', create: (random) => new PowerOfTwo(random) },
  {
    name: 'earliest-finish',
    create: () => new PreferringHome(new EarliestFinish(EARLIEST_FINISH)),
  },
  { name: 'random', create: (random) => new UniformRandom(random) },
];

/** A policy for workflows. What its plan leaves open, and every other action, goes by `earliest-finish`. */
export function following(planner: Planner): Policy {
  return Object.assign(new EarliestFinish(EARLIEST_FINISH), { planner });
}

/** Any policy that needs no file. It throws for one of ours with bad settings. */
export function heuristicNamed(name: string): PolicyDefinition | undefined {
  const plannerOf = fixedPlannerNamed(name);
  if (plannerOf) return { name, create: () => following(plannerOf()) };
  return HEURISTICS.find((known) => known.name === name) ?? autoscaledNamed(name);
}
