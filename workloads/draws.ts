import type { Random } from '../lib/random';

export function oneOf<Item>(random: Random, items: readonly Item[]): Item {
  return items[random.index(items.length)]!;
}

/** Draws a number from `min` to `max` whose logarithm is uniformly distributed. */
export function logUniform(random: Random, min: number, max: number): number {
  return min * (max / min) ** random.uniform();
}

export function shuffled<Item>(items: readonly Item[], random: Random): Item[] {
  return items
    .map((item) => ({ item, rank: random.uniform() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}
