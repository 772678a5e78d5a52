import { z } from 'zod';
import { isLate, meanFctMs, nodesUsedShare, type CallResult } from '../core/episodes/call-result';
import { InputError, parseInput } from '../lib/input-error';
import { mean, percentile } from '../lib/statistics';

/** The tail is this share of the calls, the slowest. */
export const TAIL_SHARE = 0.05;

const givenWeight = z.coerce.number().min(0).max(10);
const weight = givenWeight.default(0);

/**
 * At equal weights these cost the same: 1 % more completion time, in all or in the tail, 1 % more
 * energy, and one more in a hundred of the calls late or cold, or of the nodes in use.
 */
const objectiveSchema = z
  .strictObject({ time: weight, deadlines: weight, energy: weight, nodes: weight })
  // These have no default, since a checkpoint knows its run by the objective's text.
  .extend({ tail: givenWeight.optional(), cold: givenWeight.optional() })
  .refine((weights) => Object.values(weights).some(Boolean), 'give one of them a weight above 0');

export type Objective = z.output<typeof objectiveSchema>;

/** Parses text such as `deadlines=1,energy=0.2`. A name without a number weighs 1. */
export function parseObjective(text: string): Objective {
  const pairs = text.split(',').map((part) => /^\s*(\w+)\s*(?:=\s*(\S+)\s*)?$/.exec(part));
  if (pairs.includes(null)) {
    throw new InputError('--objective: write it as time=0.1,deadlines=1,energy=0.2,nodes=0');
  }
  const weights = pairs.map((pair) => [pair![1]!.toLowerCase(), pair![2] ?? 1]);
  return parseInput(objectiveSchema, Object.fromEntries(weights), '--objective');
}

export function describeObjective(objective: Objective): string {
  return Object.entries(objective)
    .map((pair) => pair.join('='))
    .join(',');
}

/**
 * A run's cost as a multiple of the reference run's, so below 1 is better. Without an objective,
 * the cost is the completion time alone.
 */
export function relativeCost(
  calls: readonly CallResult[],
  reference: RunMetrics,
  objective?: Objective,
): number {
  const own = metricsOf(calls);
  if (!objective) return own.fctMs / reference.fctMs;
  return Math.exp(
    objective.time * Math.log(own.fctMs / reference.fctMs) +
      (objective.tail ?? 0) * Math.log(own.tailMs / reference.tailMs) +
      (objective.cold ?? 0) * (own.coldShare - reference.coldShare) +
      objective.deadlines * (own.lateShare - reference.lateShare) +
      objective.energy * Math.log(own.joules / reference.joules || 1) +
      objective.nodes * (own.nodesShare - reference.nodesShare),
  );
}

/** Means over a run's calls and over its tail, where that begins, and the share of the nodes used. */
export type RunMetrics = Record<
  'fctMs' | 'tailFromMs' | 'tailMs' | 'coldShare' | 'lateShare' | 'joules' | 'nodesShare',
  number
>;

/** A failed call counts, or refusing the cold calls would look like avoiding them. */
export function countsAsCold({ cold, failure }: CallResult): boolean {
  return cold || failure !== undefined;
}

export function metricsOf(calls: readonly CallResult[]): RunMetrics {
  const fctsMs = calls.map(({ fctMs }) => fctMs);
  const tailFromMs = percentile(fctsMs, 1 - TAIL_SHARE);
  return {
    fctMs: meanFctMs(calls),
    tailFromMs,
    tailMs: tailFromMs + mean(fctsMs.map((ms) => Math.max(0, ms - tailFromMs))) / TAIL_SHARE,
    coldShare: calls.filter(countsAsCold).length / calls.length,
    lateShare: calls.filter(isLate).length / calls.length,
    joules: mean(calls.map(({ energyJoules = 0 }) => energyJoules)),
    nodesShare: nodesUsedShare(calls),
  };
}
