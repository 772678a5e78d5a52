import { Random } from '../lib/random';
import { quantileAt } from './synthetic/quantiles';
import type { FunctionSpec } from './workload';

/**
 * Every fifth percentile of the mean durations of 500 functions of the Azure 2019 trace, cut to
 * between 1 ms and OpenWhisk's default time limit.
 */
const RUN_MS_QUANTILES = [
  1, 3, 21, 37, 68, 99, 138, 189, 270, 374, 561, 757, 1024, 1301, 1782, 2651, 3589, 6108, 12035,
  27674, 60000,
];
/**
 * The shares of those functions whose mean allocation fits in 128 MB and in 256 MB. The rest get
 * 512 MB.
 */
const SHARE_IN_128_MB = 0.77;
const SHARE_IN_256_MB = SHARE_IN_128_MB + 0.22;

/** The properties of a function that the trace does not record. */
export type UnrecordedTraits = Pick<FunctionSpec, 'createMs' | 'initMs' | 'threads' | 'variation'>;

/** Functions whose durations and memory are distributed as Azure's are. */
export function azureFunctions(
  count: number,
  traits: UnrecordedTraits,
  random: Random = new Random('azure functions'),
): FunctionSpec[] {
  return Array.from({ length: count }, (_, index) => ({
    name: `azure-${index}`,
    ...drawAzureFunction(random),
    ...traits,
  }));
}

export function drawAzureFunction(random: Random): Pick<FunctionSpec, 'memoryMb' | 'runMs'> {
  const size = random.uniform();
  return {
    memoryMb: size < SHARE_IN_128_MB ? 128 : size < SHARE_IN_256_MB ? 256 : 512,
    runMs: quantileAt(RUN_MS_QUANTILES, random.uniform()),
  };
}
