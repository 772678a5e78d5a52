import type { TrackedCall } from './tracked-call';

const MAX_PROFILES = 50_000;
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
  private readonly byName = new Map<string, FunctionProfile>();

  get(actionName: string): Readonly<FunctionProfile> | undefined {
    return this.byName.get(actionName);
  }

  entries(): [string, FunctionProfile][] {
    return [...this.byName].map(([name, profile]) => [name, { ...profile }]);
  }

  set(actionName: string, profile: FunctionProfile): void {
    // Dropping the oldest costs little: a function that is still in use is learned again.
    if (this.byName.size >= MAX_PROFILES) this.byName.delete(this.byName.keys().next().value!);
    this.byName.set(actionName, profile);
  }

  /** Learns from a completed call: from its timing record if one came, else from its ack. */
  learn(call: TrackedCall): void {
    // The time of a crash or a timeout says nothing of the next call.
    if (call.acknowledgement !== 'ok' || (call.timing?.statusCode ?? 0) > 1) return;
    const profile = this.profileOf(call.action.name);
    if (call.timing) {
      const { runMs, initMs, waitMs } = call.timing;
      const queuedMs = call.startedAtMs - call.placedAtMs;
      addRun(profile, runMs);
      if (initMs > 0) addStart(profile, initMs + Math.max(0, waitMs - call.waitedMs - queuedMs));
      return;
    }
    const busyMs = Math.max(0, call.completedAtMs! - call.startedAtMs);
    if (!call.guessedCold) addRun(profile, busyMs);
    // Until a warm call has been seen, all of a cold one counts as start-up.
    else addStart(profile, Math.max(0, busyMs - profile.runMs));
  }

  private profileOf(actionName: string): FunctionProfile {
    let profile = this.byName.get(actionName);
    if (!profile) {
      profile = { runMs: 0, runCalls: 0, startMs: 0, startCalls: 0 };
      this.set(actionName, profile);
    }
    return profile;
  }
}

function addRun(profile: FunctionProfile, runMs: number): void {
  profile.runMs += (runMs - profile.runMs) / Math.min(++profile.runCalls, MEMORY_CALLS);
}

function addStart(profile: FunctionProfile, startMs: number): void {
  profile.startMs += (startMs - profile.startMs) / Math.min(++profile.startCalls, MEMORY_CALLS);
}
