import { z } from 'zod';

/** Up to this many calls the fit weighs all alike; later, older ones fade. */
const MEMORY_CALLS = 20;
/**
 * Ridge penalties. A slope changes only once its input's variance is large against these. The
 * penalty for size is a share of the squared mean size.
 */
const SIZE_PENALTY_SHARE = 0.002;
const LOAD_PENALTY = 0.05;
const MIN_SHARE_OF_MEAN = 0.02;

/**
 * A linear regression of a warm call's delay on its input's size and on the variant's other calls
 * in flight.
 */
export const delayModelSchema = z.object({
  calls: z.number().min(0),
  meanMs: z.number(),
  meanSize: z.number(),
  minSize: z.number(),
  maxSize: z.number(),
  meanLoad: z.number(),
  perUnitMs: z.number(),
  perCallMs: z.number(),
  covariance: z.object({
    sizeSize: z.number(),
    sizeLoad: z.number(),
    loadLoad: z.number(),
    sizeMs: z.number(),
    loadMs: z.number(),
  }),
});

export type DelayModel = z.infer<typeof delayModelSchema>;

export function emptyDelayModel(): DelayModel {
  const covariance = { sizeSize: 0, sizeLoad: 0, loadLoad: 0, sizeMs: 0, loadMs: 0 };
  const sizes = { meanSize: 0, minSize: 0, maxSize: 0 };
  return { calls: 0, meanMs: 0, ...sizes, meanLoad: 0, perUnitMs: 0, perCallMs: 0, covariance };
}

export function predictMs(model: DelayModel, size: number, load: number): number {
  const { meanMs, meanSize, meanLoad, perUnitMs, perCallMs } = model;
  const lineMs = meanMs + perUnitMs * (size - meanSize) + perCallMs * (load - meanLoad);
  return Math.max(lineMs, MIN_SHARE_OF_MEAN * meanMs);
}

/**
 * An optimistic prediction for a size outside the range seen so far: a larger input takes no
 * longer, and a smaller one is quicker in proportion. If an extrapolation were too high, the
 * variant would not be chosen, and so the error would never be corrected.
 */
export function predictOptimisticMs(model: DelayModel, size: number, load: number): number {
  const seenSize = Math.min(Math.max(size, model.minSize), model.maxSize);
  return predictMs(model, seenSize, load) * Math.min(1, size / seenSize);
}

export function addDelay(model: DelayModel, size: number, load: number, delayMs: number): void {
  if (model.calls === 0) {
    // The first slopes, used until size and load have varied, assume that calls share one core and
    // that half of a call's time grows with its input.
    model.perCallMs = delayMs / (1 + load);
    model.perUnitMs = model.perCallMs / size / 2;
    model.minSize = size;
  }
  model.minSize = Math.min(model.minSize, size);
  model.maxSize = Math.max(model.maxSize, size);
  model.calls = Math.min(model.calls + 1, MEMORY_CALLS);
  const weight = 1 / model.calls;
  const sizeDeviation = size - model.meanSize;
  const loadDeviation = load - model.meanLoad;
  const msDeviation = delayMs - model.meanMs;
  model.meanSize += weight * sizeDeviation;
  model.meanLoad += weight * loadDeviation;
  model.meanMs += weight * msDeviation;
  const blend = (old: number, product: number): number => (1 - weight) * (old + weight * product);
  const { sizeSize, sizeLoad, loadLoad, sizeMs, loadMs } = model.covariance;
  model.covariance = {
    sizeSize: blend(sizeSize, sizeDeviation * sizeDeviation),
    sizeLoad: blend(sizeLoad, sizeDeviation * loadDeviation),
    loadLoad: blend(loadLoad, loadDeviation * loadDeviation),
    sizeMs: blend(sizeMs, sizeDeviation * msDeviation),
    loadMs: blend(loadMs, loadDeviation * msDeviation),
  };
  refit(model);
}

/**
 * Ridge regression towards the previous slopes, so that they survive a period in which size or load
 * does not vary.
 */
function refit(model: DelayModel): void {
  const { covariance, meanMs, meanSize, meanLoad } = model;
  const sizePenalty = SIZE_PENALTY_SHARE * meanSize ** 2;
  const sizeSize = covariance.sizeSize + sizePenalty;
  const loadLoad = covariance.loadLoad + LOAD_PENALTY;
  const sizeMs = covariance.sizeMs + sizePenalty * model.perUnitMs;
  const loadMs = covariance.loadMs + LOAD_PENALTY * model.perCallMs;
  const { sizeLoad } = covariance;
  const determinant = sizeSize * loadLoad - sizeLoad ** 2;
  const perCallMs = (loadMs * sizeSize - sizeMs * sizeLoad) / determinant;
  const perUnitMs = (sizeMs * loadLoad - loadMs * sizeLoad) / determinant;
  // Neither term can be negative, or explain more than the whole mean delay.
  model.perCallMs = Math.max(0, Math.min(perCallMs, meanLoad > 0 ? meanMs / meanLoad : Infinity));
  model.perUnitMs = Math.max(0, Math.min(perUnitMs, meanMs / meanSize));
}
