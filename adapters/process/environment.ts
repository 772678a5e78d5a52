import type { z } from 'zod';
import { parseInput } from '../../lib/input-error';

/** Reads a daemon's variables. An empty one counts as unset, which is how Compose passes those. */
export function readEnvironment<Schema extends z.ZodType>(
  schema: Schema,
  environment: NodeJS.ProcessEnv,
): z.output<Schema> {
  const present = Object.entries(environment).filter(([, value]) => value !== '');
  return parseInput(schema, Object.fromEntries(present), 'environment', { secret: true });
}
