import { sharesContainers } from '../openwhisk/container-pool';
import type { Action } from '../protocol/controller-messages';
import type { FunctionDemand } from './function-demands';
import type { InvokerWork } from './invoker-work';
import type { TrackedCall } from './tracked-call';

const ACTIONS_REMEMBERED = 8;

/** The work in an invoker's run buffer, however long that is. `slots` is how many calls fit. */
export class Backlog {
  /** The sum of the time that each queued call will keep a container. */
  workMs = 0;
  private readonly latest: Action[] = [];
  private admitted = 0;

  constructor(private readonly work: InvokerWork) {}

  /** A queued call takes over the container of one of the last calls before it. */
  coldChanceOf(action: Action, slots: number): number {
    const count = Math.min(slots, this.latest.length);
    let own = 0;
    for (let age = 1; age <= count; age++) {
      if (sharesContainers(this.latest[(this.admitted - age) % ACTIONS_REMEMBERED]!, action)) own++;
    }
    return 1 - own / Math.max(1, count);
  }

  /** How long the call would keep a container, once it has one. */
  busyMsOf(action: Action, demand: FunctionDemand, slots: number): number {
    const startMs = this.coldChanceOf(action, slots) * this.work.startMsOf(demand, slots);
    return startMs + this.work.runMsOf(demand, slots);
  }

  /** Call it for every call, queued or not, and after `add` for a queued one. */
  noteAdmitted(action: Action): void {
    this.latest[this.admitted++ % ACTIONS_REMEMBERED] = action;
  }

  add(call: TrackedCall, demand: FunctionDemand, slots: number): void {
    this.workMs += call.queuedWorkMs = this.busyMsOf(call.action, demand, slots);
  }

  remove(call: TrackedCall): void {
    this.workMs = Math.max(0, this.workMs - call.queuedWorkMs);
  }
}
