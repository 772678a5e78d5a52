import { xoroshiro128plus, type RandomGenerator } from 'pure-rand';

/** Seeded randomness. Each part of a run takes its own stream, so that none disturbs another. */
export class Random {
  private readonly generator: RandomGenerator;
  private spareNormal = NaN;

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

  exponential(mean: number): number {
    return -mean * Math.log(this.uniform());
  }

  /** Marsaglia's polar method, which gives two at a time. */
  normal(): number {
    const spare = this.spareNormal;
    this.spareNormal = NaN;
    if (!Number.isNaN(spare)) return spare;
    for (;;) {
      const x = 2 * this.uniform() - 1;
      const y = 2 * this.uniform() - 1;
      const square = x * x + y * y;
      if (square >= 1) continue;
      const scale = Math.sqrt((-2 * Math.log(square)) / square);
      this.spareNormal = y * scale;
      return x * scale;
    }
  }

  /** With mean 1, and the given standard deviation of its logarithm. */
  logNormal(logDeviation: number): number {
    return Math.exp(logDeviation * (this.normal() - logDeviation / 2));
  }
}

/** For `logNormal`, from a coefficient of variation. */
export function logDeviationOf(variation: number): number {
  return Math.sqrt(Math.log1p(variation * variation));
}

/** FNV-1a. */
function hashLabels(labels: (string | number)[]): number {
  let hash = 0x811c9dc5;
  for (const character of labels.join('\n')) {
    hash = Math.imul(hash ^ character.charCodeAt(0), 0x01000193);
  }
  return hash;
}
