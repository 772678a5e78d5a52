import { RecentMap } from '../../../lib/recent-map';
import type { Lineage } from '../../protocol/controller-messages';
import type { FunctionDemands } from '../../view/function-demands';
import type { Habits } from './habits';
import type { Preparer } from './preparer';
import { leadMsOf, waitingTermsOf } from './terms';

const MAX_RUNS = 20_000;
const MAX_STEPS_AHEAD = 8;
/** How much the latest run counts in the chance of a step. */
const GAIN = 0.2;
/** Of a step that has been seen once. */
const FIRST_CHANCE = 0.5;

/** What has followed an action's calls within their sequence or workflow. */
interface Step {
  readonly habits: Habits;
  chance: number;
  gapMs: number;
  /** How many of its calls came at once. */
  calls: number;
}

interface Run {
  last: Habits;
  sinceMs: number;
  /** The step that led to `last`. */
  step?: Step;
}

/** Learns which action follows which from the ids that calls share, and prepares the steps to come. */
export class NextSteps {
  private readonly runs = new RecentMap<Run>(MAX_RUNS);
  private readonly steps = new WeakMap<Habits, Step>();

  constructor(
    private readonly demands: FunctionDemands,
    private readonly preparer: Preparer,
    private readonly leastChance: number,
  ) {}

  notePlaced(habits: Habits, lineage: Lineage, nowMs: number): void {
    const ids = [lineage.cause, lineage.transaction].filter((id) => id !== undefined);
    const run = [...ids, lineage.parent].map((id) => id && this.runs.get(id)).find(Boolean);
    if (!run) {
      const begun = { last: habits, sinceMs: nowMs };
      for (const id of ids) this.runs.set(id, begun);
    } else if (run.last !== habits) {
      run.step = this.learn(run, habits, nowMs);
      Object.assign(run, { last: habits, sinceMs: nowMs });
    } else {
      if (run.step && nowMs - run.sinceMs < this.runMsOf(habits)) run.step.calls++;
      return;
    }
    this.prepareAfter(habits, nowMs);
  }

  private learn({ last, sinceMs }: Run, habits: Habits, nowMs: number): Step | undefined {
    let step = this.steps.get(last);
    if (step?.habits === habits) step.chance += GAIN;
    else if (step && step.chance >= this.leastChance) return undefined;
    else this.steps.set(last, (step = { habits, chance: FIRST_CHANCE, gapMs: 0, calls: 0 }));
    // A cold start in this run would make the step seem later than it usually is.
    return Object.assign(step, { gapMs: Math.min(nowMs - sinceMs, this.runMsOf(last)), calls: 1 });
  }

  /** A step further on is prepared now if the call before it would leave too little time. */
  private prepareAfter(habits: Habits, nowMs: number): void {
    let step = this.steps.get(habits);
    if (step) step.chance *= 1 - GAIN;
    let waitMs = 0;
    for (let ahead = 0; step && step.chance >= this.leastChance; ahead++) {
      const { action } = step.habits;
      const demand = this.demands.of(action.name);
      if (ahead === MAX_STEPS_AHEAD || (ahead > 0 && step.gapMs > leadMsOf(demand))) return;
      waitMs += step.gapMs;
      const terms = waitingTermsOf(action, demand, waitMs);
      const count = Math.ceil(step.calls / action.maxConcurrent);
      this.preparer.topUp(step.habits, count, { reason: 'next-step', terms }, nowMs);
      step = this.steps.get(step.habits);
    }
  }

  private runMsOf({ action }: Habits): number {
    return this.demands.of(action.name).runMs.value;
  }
}
