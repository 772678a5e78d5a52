import { z } from 'zod';
import type { KeepTerms } from '../../core/protocol/containers';
import { parseInput } from '../../lib/input-error';

/** An invoker's plugin drops a command with more. */
const MAX_POINTS = 512;

const pairs = z.array(z.tuple([z.number(), z.number()])).max(MAX_POINTS);
const line = pairs
  .min(1)
  .refine(
    (points) => points.every(([ageMs], at) => at === 0 || ageMs > points[at - 1]![0]),
    'expected points in ascending order of age',
  );

const termsSchema = z.strictObject({
  cost: z.union([z.number(), line], 'expected a finite number, or [ageMs, cost] points'),
  lifetimeMs: z.custom<number>(
    (value) => typeof value === 'number' && value >= 0,
    'expected a number from 0 to Infinity',
  ),
  runningMs: pairs.optional(),
});

/** A module's terms, checked here so that the simulator refuses what a real invoker would. */
export function keepTermsOf(given: unknown): KeepTerms {
  const { cost, ...rest } = parseInput(termsSchema, given, 'terms');
  const points = typeof cost === 'number' ? [[0, cost] as const] : cost;
  const [agesMs, costs] = [points.map(([ageMs]) => ageMs), points.map(([, value]) => value)];
  return { agesMs, costs, shiftMs: 0, ...rest };
}
