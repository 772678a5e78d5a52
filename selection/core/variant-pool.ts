import { Candidate, type PendingSelection, type VariantLoad } from './candidate';
import { matching } from './criteria';
import type { SelectionContext } from './figures';
import type { SelectionRequest, Feedback } from './messages';
import type { Selector } from './selectors/selector';
import type { Variant } from './variant';

export interface Selection extends SelectionContext {
  readonly candidate: Candidate;
  readonly pending: PendingSelection;
}

/**
 * Filters and ranks one namespace's variants, and learns from feedback. The service and the
 * simulation both use it.
 */
export class VariantPool {
  private byName = new Map<string, Candidate>();
  private members: Candidate[] = [];

  constructor(private readonly selector: Selector) {}

  get candidates(): readonly Candidate[] {
    return this.members;
  }

  get(name: string): Candidate | undefined {
    return this.byName.get(name);
  }

  /**
   * A variant that has not been updated keeps its figures. Returns the names of those that were
   * updated or removed.
   */
  setVariants(variants: readonly Variant[]): string[] {
    const before = this.byName;
    this.members = variants.map((variant) => {
      const known = before.get(variant.name);
      const isSame = known?.variant.updatedMs === variant.updatedMs;
      return isSame ? known : new Candidate(variant);
    });
    this.byName = new Map(this.members.map((member) => [member.variant.name, member]));
    return [...before.keys()].filter((name) => before.get(name) !== this.byName.get(name));
  }

  /** Throws `NoMatch`. */
  select(
    request: SelectionRequest,
    loadOf: (variant: Variant) => VariantLoad,
    nowMs: number,
  ): Selection {
    const candidates = matching(this.members, request);
    for (const candidate of candidates) candidate.observe(loadOf(candidate.variant), nowMs);
    const candidate = this.selector(candidates, request);
    const { client, size } = request;
    const { load, isWarm } = candidate;
    const pending = candidate.noteSelected(nowMs);
    return { candidate, pending, client, size, load, expectedCold: !isWarm };
  }

  /** Returns whether the figures of a current variant changed. */
  report(selection: Selection, feedback: Feedback, nowMs: number): boolean {
    const { candidate, pending } = selection;
    candidate.release(pending);
    if (this.byName.get(candidate.variant.name) !== candidate) return false;
    // Hide the variant but keep its figures, in case the next catalogue still lists it.
    if (feedback.outcome === 'gone') this.members = this.members.filter((own) => own !== candidate);
    if (feedback.outcome === 'gone' || feedback.outcome === 'not-run') return false;
    candidate.report(selection, feedback, nowMs);
    return true;
  }
}
