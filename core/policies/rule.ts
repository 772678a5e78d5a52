import { z } from 'zod';
import type { Random } from '../../lib/random';
import type { Policy } from './policy';

/** A policy that needs no model file. Each has a line in `core/registry/rules.ts`. */
export interface Rule<Settings = unknown> {
  readonly name: string;
  /** What it aims at, if not at completion time alone. */
  readonly aim?: 'deadlines' | 'workflows';
  /**
   * Reads the `:NAME=VALUE` pairs after its name, whose values are text. Without it, it takes none.
   */
  readonly settings?: z.ZodType<Settings>;
  create(random: Random, settings: Settings): Policy;
}

/** Infers the type of a rule's settings from their schema. */
export function defineRule<Settings>(rule: Rule<Settings>): Rule {
  return rule;
}

export function numberSetting(fallback: number, min = 0, max = 1e6): z.ZodType<number> {
  return z.coerce.number().min(min).max(max).default(fallback);
}
