import { xoroshiro128plus, type RandomGenerator } from 'pure-rand';

/** Seeded randomness. Each part of a run takes its own stream, so that none disturbs another. */
export class Random {
  private readonly generator: RandomGenerator;

  /** Equal `labels` give equal streams: `new Random(seed, 'arrivals', episode)`. */
  constructor(...labels: (string | number)[]) {
    this.generator = xoroshiro128plus(hashLabels(labels));
    // The generator's first outputs still resemble its seed.
    for (let draw = 0; draw < 8; draw++) this.generator.unsafeNext();
  }

  /** Uniform in (0, 1), so that its logarithm is finite. */
  uniform(): number {
    return ((this.generator.unsafeNext() >>> 0) + 0.5) / 2 ** 32;
  }

  /** Uniform in 0 .. count - 1. */
  index(count: number): number {
    return Math.floor(this.uniform() * count);
  }

  normal(): number {
    return Math.sqrt(-2 * Math.log(this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }

  /** Log-normal with mean 1 and the given coefficient of variation. */
  noiseFactor(variation: number): number {
    const variance = Math.log1p(variation * variation);
    return Math.exp(Math.sqrt(variance) * this.normal() - variance / 2);
  }
}

/** FNV-1a. */
function hashLabels(labels: (string | number)[]): number {
  let hash = 0x811c9dc5;
  for (const character of labels.join('\n')) {
    hash = Math.imul(hash ^ character.charCodeAt(0), 0x01000193);
  }
  return hash;
}
