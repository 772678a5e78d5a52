import { z } from 'zod';

/** Up to this many calls the fit weighs all alike; later, older ones fade. */
const MEMORY_CALLS = 20;
/** A slope moves only as far as its input has varied beyond these variances. */
const SIZE_STIFFNESS_SHARE = 0.002;
const LOAD_STIFFNESS = 0.05;
const MIN_SHARE_OF_MEAN = 0.02;

/** Warm delay as a line in the input's size and in the other calls that the variant had. */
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

/** The least that a size beyond those seen could take. A guess would never be put to the test. */
export function predictAtBestMs(model: DelayModel, size: number, load: number): number {
  const seenSize = Math.min(Math.max(size, model.minSize), model.maxSize);
  return predictMs(model, seenSize, load) * Math.min(1, size / seenSize);
}

export function addDelay(model: DelayModel, size: number, load: number, delayMs: number): void {
  if (model.calls === 0) {
    // Until they vary: calls share a core, and half of a call's time grows with its input.
    model.perCallMs = delayMs / (1 + load);
    model.perUnitMs = model.perCallMs / size / 2;
    model.minSize = size;
  }
  model.minSize = Math.min(model.minSize, size);
  model.maxSize = Math.max(model.maxSize, size);
  model.calls = Math.min(model.calls + 1, MEMORY_CALLS);
  const weight = 1 / model.calls;
  const sizeOff = size - model.meanSize;
  const loadOff = load - model.meanLoad;
  const msOff = delayMs - model.meanMs;
  model.meanSize += weight * sizeOff;
  model.meanLoad += weight * loadOff;
  model.meanMs += weight * msOff;
  const blend = (old: number, product: number): number => (1 - weight) * (old + weight * product);
  const { sizeSize, sizeLoad, loadLoad, sizeMs, loadMs } = model.covariance;
  model.covariance = {
    sizeSize: blend(sizeSize, sizeOff * sizeOff),
    sizeLoad: blend(sizeLoad, sizeOff * loadOff),
    loadLoad: blend(loadLoad, loadOff * loadOff),
    sizeMs: blend(sizeMs, sizeOff * msOff),
    loadMs: blend(loadMs, loadOff * msOff),
  };
  refit(model);
}

/** Least squares, held towards the last slopes, which so outlast a spell without variation. */
function refit(model: DelayModel): void {
  const { covariance, meanMs, meanSize, meanLoad } = model;
  const sizeStiffness = SIZE_STIFFNESS_SHARE * meanSize ** 2;
  const sizeSize = covariance.sizeSize + sizeStiffness;
  const loadLoad = covariance.loadLoad + LOAD_STIFFNESS;
  const sizeMs = covariance.sizeMs + sizeStiffness * model.perUnitMs;
  const loadMs = covariance.loadMs + LOAD_STIFFNESS * model.perCallMs;
  const { sizeLoad } = covariance;
  const determinant = sizeSize * loadLoad - sizeLoad ** 2;
  const perCallMs = (loadMs * sizeSize - sizeMs * sizeLoad) / determinant;
  const perUnitMs = (sizeMs * loadLoad - loadMs * sizeLoad) / determinant;
  // Neither part can be negative, or more than the whole.
  model.perCallMs = Math.max(0, Math.min(perCallMs, meanLoad > 0 ? meanMs / meanLoad : Infinity));
  model.perUnitMs = Math.max(0, Math.min(perUnitMs, meanMs / meanSize));
}
