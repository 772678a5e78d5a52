import { z } from 'zod';

export const labelSchema = z
  .string()
  .regex(/^\w[\w.:=/-]{0,63}$/, 'use up to 64 letters, digits or any of _ . : = / -');
export const amountSchema = z.number().min(0).max(1e9);

/** What an operator declares of the machine under an invoker. Nothing checks it. */
export const machineFactsSchema = z.object({
  /** Its class, such as `cpu` or `gpu`. Profiles are measured for each. */
  hardware: labelSchema.optional(),
  zone: labelSchema.optional(),
  /** Invokers that name the same node are switched on and off together. */
  node: labelSchema.optional(),
  /** In any unit that all invokers share. */
  price: amountSchema.optional(),
  idleWatts: amountSchema.optional(),
  /** With all its cores in use. */
  busyWatts: amountSchema.optional(),
});

export type MachineFacts = z.infer<typeof machineFactsSchema>;

/** The class of an invoker that names none. */
export const DEFAULT_HARDWARE = 'cpu';

/** What a run adds to the idle draw while it keeps that share of the cores busy. NaN if unknown. */
export function estimatedJoules(machine: MachineFacts, runMs: number, coreShare: number): number {
  const { busyWatts = NaN, idleWatts = 0 } = machine;
  return (Math.max(0, busyWatts - idleWatts) * Math.min(1, coreShare) * runMs) / 1000;
}
