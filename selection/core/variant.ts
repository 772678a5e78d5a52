import { z } from 'zod';
import type { ListedAction } from '../../core/openwhisk/listed-action';
import { InputError, parseInput } from '../../lib/input-error';

/** Letter case and surrounding spaces do not count. */
export const labelSchema = z.string().trim().toLowerCase().min(1).max(64);

const SHARE = 'expected a number from 0 to 1';
export const shareSchema = z.number(SHARE).min(0, SHARE).max(1, SHARE);

const annotationsSchema = z.object({
  'whiskrank-task': labelSchema,
  'whiskrank-input': labelSchema.optional(),
  'whiskrank-output': labelSchema.optional(),
  'whiskrank-accuracy': shareSchema,
});

/** An action that serves a model. */
export interface Variant {
  /** `namespace/[package/]action`, as in the event stream. */
  readonly name: string;
  readonly task: string;
  readonly input?: string;
  readonly output?: string;
  readonly statedAccuracy: number;
  readonly memoryMb: number;
  /** What was learned before an update says nothing of the new action. */
  readonly updatedMs: number;
}

export interface IgnoredAction {
  readonly action: string;
  readonly reason: string;
}

export interface Catalogue {
  readonly variants: readonly Variant[];
  /** The actions that name a task but have a bad annotation. */
  readonly ignored: readonly IgnoredAction[];
}

/** In order of name. */
export function catalogueOf(actions: readonly ListedAction[]): Catalogue {
  const variants: Variant[] = [];
  const ignored: IgnoredAction[] = [];
  const sorted = actions.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  for (const { name, memoryMb, updatedMs, annotations } of sorted) {
    if (annotations['whiskrank-task'] === undefined) continue;
    try {
      const read = parseInput(annotationsSchema, annotations, 'annotations');
      // No spread: it would give each variant a shape of its own, and slow every selection.
      variants.push({
        name,
        memoryMb,
        updatedMs,
        task: read['whiskrank-task'],
        input: read['whiskrank-input'],
        output: read['whiskrank-output'],
        statedAccuracy: read['whiskrank-accuracy'],
      });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      ignored.push({ action: name, reason: error.message });
    }
  }
  return { variants, ignored };
}
