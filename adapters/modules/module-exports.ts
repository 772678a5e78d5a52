import { inspect } from 'node:util';
import { z } from 'zod';
import { parseSettings } from '../../core/registry/settings';
import { InputError, messageOf } from '../../lib/input-error';
import type { Settings } from './policy-contract';

/** Adding a field keeps the version. */
const CONTRACT_VERSION = 1;

/** What both kinds of module export. */
export const commonExports = {
  version: z.literal(CONTRACT_VERSION, `expected \`export const version = ${CONTRACT_VERSION}\``),
  settings: z.unknown().optional(),
};

export function functionSchema<Type>(message: string): z.ZodType<Type> {
  return z.custom<Type>((value) => typeof value === 'function', message);
}

/** The module's defaults, changed by the `NAME=VALUE` pairs. A value has its default's type. */
export function settingsOf(owner: string, defaults: unknown, pairs: readonly string[]): Settings {
  const own: Record<string, unknown> = { ...Object(defaults) };
  const shape: Record<string, z.ZodType> = {};
  for (const [name, value] of Object.entries(own)) {
    if (typeof value === 'number') shape[name] = z.coerce.number().optional();
    if (typeof value === 'boolean') shape[name] = z.stringbool().optional();
    if (typeof value === 'string') shape[name] = z.string().optional();
  }
  const schema = Object.keys(shape).length > 0 ? z.strictObject(shape) : undefined;
  return Object.freeze({ ...own, ...parseSettings(owner, schema, pairs).settings }) as Settings;
}

/** Runs a function of the module's. Its failure becomes one line that says which it was. */
export function callModule<Result>(what: string, call: () => Result): Result {
  let result: Result;
  try {
    result = call();
  } catch (error) {
    throw new InputError(`${what} failed: ${oneLine(messageOf(error))}`);
  }
  if (!(result instanceof Promise)) return result;
  // Left alone, a rejection would end the agent.
  result.catch(() => undefined);
  throw new InputError(`${what} must give its result at once, not as a promise`);
}

export function describe(value: unknown): string {
  return oneLine(inspect(value, { depth: 0, maxArrayLength: 12, maxStringLength: 60 }));
}

export function oneLine(text: string): string {
  return text.replace(/\s*\n\s*/g, ' ');
}
