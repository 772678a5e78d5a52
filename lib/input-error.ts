import type { z } from 'zod';

/** A problem that the user can mend. The command line prints its message and no stack trace. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

const MAX_ISSUES_SHOWN = 5;
const MAX_VALUE_CHARACTERS = 60;

/**
 * Validates `value`, or throws one message that names each bad field. Received values are quoted
 * unless `secret` says that they may hold a password.
 */
export function parseInput<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  source: string,
  { secret = false }: { secret?: boolean } = {},
): z.output<Schema> {
  const result = schema.safeParse(value, { reportInput: !secret });
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, MAX_ISSUES_SHOWN).map((issue) => {
    const field = issue.path.length > 0 ? `${issue.path.join('.')}: ` : '';
    const isQuotable = issue.input !== undefined && typeof issue.input !== 'object';
    const received = isQuotable
      ? ` (got ${JSON.stringify(issue.input).slice(0, MAX_VALUE_CHARACTERS)})`
      : '';
    const remedy = isQuotedNumber(issue) ? ', so write it without quotes' : '';
    return `${field}${issue.message}${received}${remedy}`;
  });
  throw new InputError(`${source}: ${problems.join('; ')}`);
}

function isQuotedNumber(issue: z.core.$ZodIssue): boolean {
  if (typeof issue.input !== 'string' || !/^-?\d+(\.\d+)?$/.test(issue.input)) return false;
  if (issue.code === 'invalid_value') return issue.values.includes(Number(issue.input));
  return issue.code === 'invalid_type' && issue.expected === 'number';
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
