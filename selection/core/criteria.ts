import { InputError } from '../../lib/input-error';
import type { SelectionRequest } from './messages';
import type { Variant } from './variant';

const LABELS = ['task', 'input', 'output'] as const;
const MAX_LABELS_SHOWN = 5;

export const CRITERIA = [...LABELS, 'minAccuracy'] as const;

export class NoMatch extends InputError {
  constructor(
    readonly criterion: (typeof CRITERIA)[number],
    message: string,
  ) {
    super(message);
  }
}

/**
 * The entries that meet the request's hard criteria. Throws `NoMatch` for the first criterion that
 * leaves none.
 */
export function matching<Entry extends { readonly variant: Variant }>(
  entries: readonly Entry[],
  request: SelectionRequest,
): readonly Entry[] {
  let left = entries;
  for (const label of LABELS) {
    const wanted = request[label];
    if (wanted === undefined) continue;
    const passing = left.filter(({ variant }) => variant[label] === wanted);
    if (passing.length === 0) {
      const scope = label === 'task' ? 'no variant' : 'no variant that meets the other criteria';
      const offered = offers(left.map(({ variant }) => variant[label]));
      throw new NoMatch(label, `${scope} has the ${label} "${wanted}"; ${offered}`);
    }
    left = passing;
  }
  const { minAccuracy } = request;
  if (minAccuracy === undefined) return left;
  const accurate = left.filter(({ variant }) => variant.statedAccuracy >= minAccuracy);
  if (accurate.length > 0) return accurate;
  const best = Math.max(...left.map(({ variant }) => variant.statedAccuracy));
  throw new NoMatch('minAccuracy', `minAccuracy is ${minAccuracy}, and the best stated is ${best}`);
}

function offers(labels: readonly (string | undefined)[]): string {
  const distinct = [...new Set(labels)].filter((label) => label !== undefined);
  if (distinct.length === 0) return 'no action is annotated with one';
  const shown = distinct.slice(0, MAX_LABELS_SHOWN).map((label) => `"${label}"`);
  return `on offer: ${shown.join(', ')}${distinct.length > shown.length ? ' and more' : ''}`;
}
