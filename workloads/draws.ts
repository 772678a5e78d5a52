import type { Random } from '../lib/random';

export function oneOf<Item>(random: Random, items: readonly Item[]): Item {
  return items[random.index(items.length)]!;
}

/** Draws a number from `min` to `max` whose logarithm is uniformly distributed. */
export function logUniform(random: Random, min: number, max: number): number {
  return min * (max / min) ** random.uniform();
}
