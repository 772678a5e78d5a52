import { z } from 'zod';
import { InputError, parseInput } from '../../lib/input-error';

/**
 * Reads the `NAME=VALUE` pairs that follow a scheduler's name. The `name` that it returns has each
 * setting in the schema's own spelling.
 */
export function parseSettings<Settings>(
  owner: string,
  schema: z.ZodType<Settings> | undefined,
  pairs: readonly string[],
): { name: string; settings: Settings | undefined } {
  const text = [owner, ...pairs].join(':');
  if (!schema && pairs.length > 0) throw new InputError(`${text}: ${owner} takes no settings`);
  const known = schema instanceof z.ZodObject ? Object.keys(schema.shape) : undefined;
  const given = pairs.map((pair) => {
    const [, key, value] = /^([^=]+)=(\S+)$/.exec(pair) ?? [];
    if (!key) throw new InputError(`${text}: write a setting as :NAME=VALUE`);
    const spelt = known ? known.find((name) => bare(name) === bare(key)) : key;
    if (spelt) return [spelt, value!] as const;
    throw new InputError(`${text}: ${owner} has no setting "${key}"; use ${known!.join(', ')}`);
  });
  const name = [owner, ...given.map((pair) => pair.join('='))].join(':');
  return { name, settings: schema && parseInput(schema, Object.fromEntries(given), name) };
}

/** So that `callsPerCore` and `calls-per-core` are one setting. */
function bare(settingName: string): string {
  return settingName.toLowerCase().replaceAll('-', '');
}
