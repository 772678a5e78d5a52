import { RecentMap } from '../../lib/recent-map';
import { MAX_FUNCTIONS } from './function-demands';
import { observedTimes } from './observed-times';
import type { TrackedCall } from './tracked-call';

/** Up to this many calls a profile is their mean; later, a moving average of that memory. */
const MEMORY_CALLS = 10;

/** What a function's calls have taken, contention included. A time means nothing at 0 calls. */
export interface FunctionProfile {
  runMs: number;
  runCalls: number;
  /** What a cold start adds: creating the container and initialising the action. */
  startMs: number;
  startCalls: number;
}

/** Learns run and start-up times by action name, leaving out time spent held or queued. */
export class FunctionProfiles {
  private readonly byName = new RecentMap<FunctionProfile>(MAX_FUNCTIONS);

  get(actionName: string): Readonly<FunctionProfile> | undefined {
    return this.byName.get(actionName);
  }

  entries(): [string, FunctionProfile][] {
    return this.byName.entries().map(([name, profile]) => [name, { ...profile }]);
  }

  set(actionName: string, profile: FunctionProfile): void {
    this.byName.set(actionName, profile);
  }

  learn(call: TrackedCall): void {
    const known = this.byName.get(call.action.name);
    const { runMs, startMs } = observedTimes(call, known?.runMs ?? 0);
    if (runMs === undefined && startMs === undefined) return;
    const profile = known ?? { runMs: 0, runCalls: 0, startMs: 0, startCalls: 0 };
    if (!known) this.set(call.action.name, profile);
    if (runMs !== undefined) addRun(profile, runMs);
    if (startMs !== undefined) addStart(profile, startMs);
  }
}

function addRun(profile: FunctionProfile, runMs: number): void {
  profile.runMs += (runMs - profile.runMs) / Math.min(++profile.runCalls, MEMORY_CALLS);
}

function addStart(profile: FunctionProfile, startMs: number): void {
  profile.startMs += (startMs - profile.startMs) / Math.min(++profile.startCalls, MEMORY_CALLS);
}
