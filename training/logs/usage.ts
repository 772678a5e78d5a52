import { sum } from '../../lib/statistics';

/** Why a decision is not learned from. Each text is printed after a count of such decisions. */
export const LEFT_OUT = {
  'health-test': 'health tests',
  'no-outcome': 'with no outcome on record',
  shadow: 'in shadow mode',
  fallback: 'that OpenWhisk placed by itself',
  overridden: 'that went to another invoker than the first choice',
  'system-error': 'that ended in a system error',
  'other-inputs': 'by a heuristic, or a network with other inputs than --model',
  'not-explored': 'made without exploring (WHISKRANK_EXPLORATION)',
  'no-choice': 'with one candidate',
  damaged: 'whose record contradicts itself',
  'too-far': 'by a policy too far from this one',
} as const;

export const SKIPPED = {
  doubled: 'doubled',
  unreadable: 'cut off, or no trajectory record in UTF-8',
  'other-version': 'of another format version',
} as const;

export type LeftOutReason = keyof typeof LEFT_OUT;

/** Counts how much of the logs one pass over them could use, and why the rest was left out. */
export class Usage {
  usable = 0;
  readonly leftOut: Partial<Record<LeftOutReason, number>> = {};
  readonly skippedLines: Partial<Record<keyof typeof SKIPPED, number>> = {};
  private totalDivergence = 0;
  private measured = 0;
  private draws = 0;
  private weights = 0;
  private squaredWeights = 0;

  get decisions(): number {
    return this.usable + sum(Object.values(this.leftOut));
  }

  /** The mean KL divergence from the networks that wrote the logs to this one, in nats. */
  get divergence(): number | null {
    return this.measured > 0 ? this.totalDivergence / this.measured : null;
  }

  /** The effective sample size: how many draws by this network itself would teach as much. */
  get effectiveDecisions(): number {
    // Choices made without exploring can have even weights and yet say nothing about the
    // alternatives, so the size is capped at the expected number of explored choices.
    return Math.round(Math.min(this.draws, this.weights ** 2 / (this.squaredWeights || 1)));
  }

  get isTooFar(): boolean {
    return (this.leftOut['too-far'] ?? 0) > this.usable;
  }

  leaveOut(reason: LeftOutReason): void {
    this.leftOut[reason] = (this.leftOut[reason] ?? 0) + 1;
  }

  skipLine(reason: keyof typeof SKIPPED): void {
    this.skippedLines[reason] = (this.skippedLines[reason] ?? 0) + 1;
  }

  noteDivergence(nats: number): void {
    this.totalDivergence += nats;
    this.measured++;
  }

  use(weight: number, exploration: number): void {
    this.draws += exploration;
    this.usable++;
    this.weights += weight;
    this.squaredWeights += weight * weight;
  }

  toJSON(): object {
    const { decisions, usable, effectiveDecisions, leftOut, skippedLines, divergence } = this;
    const tooFar = this.isTooFar;
    return { decisions, usable, effectiveDecisions, leftOut, skippedLines, divergence, tooFar };
  }

  describe(): string[] {
    const listed = (counts: Record<string, number>, words: Record<string, string>): string =>
      Object.entries(counts)
        .map(([reason, count]) => `${count} ${words[reason]}`)
        .join('; ');
    const { usable, decisions, effectiveDecisions, divergence } = this;
    const [leftOut, skipped] = [listed(this.leftOut, LEFT_OUT), listed(this.skippedLines, SKIPPED)];
    const verdict = this.isTooFar ? 'too far' : 'near enough';
    return [
      `Usable: ${usable} of ${decisions} decisions, worth ${effectiveDecisions} of the model's own`,
      leftOut && `Left out: ${leftOut}`,
      skipped && `Lines skipped: ${skipped}`,
      divergence === null
        ? ''
        : `Distance: ${divergence.toFixed(3)} nats, ${verdict} to learn from`,
    ].filter((line) => line !== '');
  }
}
