import type { InvokerRegistry } from './invoker-registry';
import { fillInForCollectors } from './silent-collectors';

const INVOKERS_A_STEP = 64;

/** Takes the steps of a long job, which may then have events between them. */
export type RunInTurns = (steps: Iterator<void>) => void;

/** Each second's look at every invoker: what has expired, stalled or fallen silent. */
export class InvokerReview {
  private steps: Iterator<void> | undefined = undefined;

  constructor(
    private readonly invokers: InvokerRegistry,
    private readonly tracksWork: boolean,
    private readonly runInTurns?: RunInTurns,
  ) {}

  begin(nowMs: number): void {
    // The last review may still be under way, as when history is replayed.
    this.finish();
    this.steps = this.stepsAt(nowMs);
    const isLarge = this.invokers.all().length > INVOKERS_A_STEP;
    if (isLarge && this.runInTurns) this.runInTurns(this.steps);
    else this.finish();
  }

  private finish(): void {
    while (this.steps?.next().done === false);
  }

  private *stepsAt(nowMs: number): Generator<void> {
    const invokers = this.invokers.all();
    for (let index = 0; index < invokers.length; index++) {
      invokers[index]!.passTime(nowMs);
      if ((index + 1) % INVOKERS_A_STEP === 0) yield;
    }
    this.invokers.passTime(nowMs);
    yield;
    if (this.tracksWork) fillInForCollectors(invokers, nowMs);
  }
}
