import { z } from 'zod';

/** The SHA-256 of what a run read, since a file can change and keep its name. */
export const inputDigestsSchema = z.object({
  scenario: z.string().optional(),
  trace: z.string().optional(),
});

export type InputDigests = z.infer<typeof inputDigestsSchema>;

/** A run that was saved without digests can be checked only by its inputs' names. */
export function changedInput(
  saved: InputDigests | undefined,
  now: InputDigests,
): keyof InputDigests | undefined {
  return saved && inputDigestsSchema.keyof().options.find((name) => saved[name] !== now[name]);
}
