import { setTimeout } from 'node:timers/promises';

export interface Clock {
  nowMs(): number;
  sleep(durationMs: number): Promise<void>;
}

export const systemClock: Clock = {
  nowMs: () => performance.now(),
  sleep: (durationMs) => setTimeout(durationMs),
};
