// Training, validation and evaluation must not see the same workloads, or a model that had only
// memorised its workloads would look good. This file keeps the three apart.

/**
 * The seed from which training draws a scenario's workloads. `evaluate` and `compare` draw from the
 * user's seed, which is never negative, so no choice of seeds makes the two meet.
 */
export function trainingSeedOf(userSeed: number): number {
  return -1 - userSeed;
}

/** Far beyond the workloads that rounds draw for themselves. */
const FIRST_HUNTED_WORKLOAD = 2 ** 30;

/** New ones for each hunt. */
export function huntedWorkloads(hunt: number, count: number): number[] {
  return Array.from({ length: count }, (_, index) => FIRST_HUNTED_WORKLOAD + hunt * count + index);
}

/** Training numbers its workloads from 0 upwards, so validation takes the negative numbers. */
export function validationWorkloads(count: number): number[] {
  return Array.from({ length: count }, (_, index) => -1 - index);
}

/** Those that follow the validation's, so that they had no part in choosing the weights. */
export function confirmationWorkloads(batch: number, count: number): number[] {
  return validationWorkloads(count).map((workload) => workload - (batch + 1) * count);
}
