import type { z } from 'zod';
import type { Random } from '../../lib/random';
import { logUniform, oneOf } from '../draws';
import type { platformSchema } from '../platform';
import type { invokerGroupSchema } from '../scenario';

export type InvokerGroupInput = z.input<typeof invokerGroupSchema>;

export const CORES: readonly number[] = [1, 2, 2, 4, 4, 4, 8, 8, 8, 16, 16, 32, 64];
const MEMORY_MB = { min: 2048, max: 65_536 };
/** As in the runtimes manifest of stock OpenWhisk. */
const STOCK_STEM_CELLS = [
  { memoryMb: 256, count: 2, reactive: { minCount: 1, maxCount: 4, ttlMs: 120_000 } },
];
/** Past this length a scenario has few calls for each second, and samples would be most of its work. */
const LONG_MS = 600_000;

/** Machines as an operator would have them. Half of the clusters are all alike, and undisturbed. */
export function drawInvokers(random: Random): InvokerGroupInput[] {
  const count = Math.round(logUniform(random, 2, 24));
  const cores = oneOf(random, CORES);
  const wantedMb = 2 ** Math.round(Math.log2(cores * logUniform(random, 400, 4000)));
  const base = { count, cores, memoryMb: within(wantedMb) };
  const luck = random.uniform();
  const others = Math.max(1, Math.round(count * logUniform(random, 0.2, 0.5)));
  const most = { ...base, count: count - others };
  if (luck < 0.22) {
    const size = oneOf(random, cores === 1 ? [2] : cores === 64 ? [0.5] : [0.5, 2]);
    const memoryMb = within(base.memoryMb * size);
    const speed = logUniform(random, 0.6, 1.6);
    return [most, { count: others, cores: cores * size, memoryMb, speed }];
  }
  if (luck < 0.34) {
    const meanOnMs = logUniform(random, 5000, 120_000);
    const meanOffMs = meanOnMs * logUniform(random, 1, 4);
    const outsideLoad = { cores: cores * logUniform(random, 0.3, 0.9), meanOnMs, meanOffMs };
    return [{ ...base, outsideLoad }];
  }
  if (luck < 0.44) {
    const meanOnMs = logUniform(random, 5000, 40_000);
    const meanOffMs = meanOnMs * logUniform(random, 2, 10);
    return [most, { ...base, count: others, outages: { status: 'down', meanOnMs, meanOffMs } }];
  }
  return [{ ...base, collector: luck >= 0.5 }];
}

/** `durationMs` is how long the scenario's traffic lasts. */
export function drawPlatform(
  random: Random,
  durationMs: number,
  functions: number,
): z.input<typeof platformSchema> {
  return {
    stemCells: random.uniform() < 0.5 ? STOCK_STEM_CELLS : [],
    timingRecords: random.uniform() > 0.05,
    // Rehearsing many functions would take longer than the scenario itself.
    startingProfiles: random.uniform() < 0.7 && functions <= 30,
    sampleIntervalMs: durationMs > LONG_MS ? 5000 : 1000,
  };
}

function within(memoryMb: number): number {
  return Math.min(MEMORY_MB.max, Math.max(MEMORY_MB.min, memoryMb));
}
