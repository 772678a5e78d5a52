import { completionMsOf, type TrackedCall } from '../../core/view/tracked-call';
import type { AgentListener } from '../listener';

/** Each is a series in Prometheus. Further actions are counted together. */
const MAX_ACTIONS = 500;
/** This cannot clash with an action's name, which always has a slash. */
const OTHER_ACTIONS = 'other';

export interface ActionCompliance {
  met: number;
  /** Late, or lost to the platform. */
  missed: number;
  /** What the plugin could not read of its latest call. */
  ignored: readonly string[];
}

/** How the actions that have a deadline, or a bad annotation, have fared since the start. */
export class Compliance implements AgentListener {
  readonly byAction = new Map<string, ActionCompliance>();

  onSettled(call: Readonly<TrackedCall>): void {
    const { name, wishes } = call.action;
    const hasDeadline = call.deadlineMs < Infinity;
    if (!hasDeadline && !wishes?.ignored && !this.byAction.has(name)) return;
    const key = this.byAction.has(name) || this.byAction.size < MAX_ACTIONS ? name : OTHER_ACTIONS;
    const entry = this.byAction.get(key) ?? { met: 0, missed: 0, ignored: [] };
    this.byAction.set(key, entry);
    entry.ignored = wishes?.ignored ?? [];
    if (!hasDeadline) return;
    const isMet = call.acknowledgement === 'ok' && completionMsOf(call) <= call.deadlineMs;
    entry[isMet ? 'met' : 'missed']++;
  }

  countsOf(result: 'met' | 'missed'): Record<string, number> {
    const judged = [...this.byAction].filter(([, { met, missed }]) => met + missed > 0);
    return Object.fromEntries(judged.map(([name, entry]) => [name, entry[result]]));
  }
}
