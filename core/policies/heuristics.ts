import { Greedy } from './greedy';
import { Hashing } from './hashing';
import { LeastConnections } from './least-connections';
import type { PolicyDefinition } from './policy';
import { RoundRobin } from './round-robin';
import { StaticRank } from './static-rank';
import { UniformRandom } from './uniform-random';

/** Every policy that needs no model file. */
export const HEURISTICS: readonly PolicyDefinition[] = [
  { name: 'hashing', create: (random) => new Hashing(random) },
  { name: 'greedy', create: (random) => new Greedy(random) },
  { name: 'round-robin', create: () => new RoundRobin() },
  { name: 'least-connections', create: () => new LeastConnections() },
  { name: 'static-rank', create: () => new StaticRank() },
  { name: 'random', create: (random) => new UniformRandom(random) },
];
