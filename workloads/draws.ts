import type { Random } from '../lib/random';

export function oneOf<Item>(random: Random, items: readonly Item[]): Item {
  return items[random.index(items.length)]!;
}

/** Log-uniform. */
export function between(random: Random, min: number, max: number): number {
  return min * (max / min) ** random.uniform();
}
