// A keeper: whiskrank evaluate --scenario service-small --policy hiku --containers stock,examples/thrifty.ts
import type { CreateKeeper } from 'whiskrank';

export const version = 1;
export const settings = { lifetimeMinutes: 60 };

export const createKeeper: CreateKeeper<typeof settings> = ({ pools, settings }) => ({
  onIdle(container) {
    const { action } = container;
    const { startMs, callsPerMs, containers } = pools.demandOf(action);
    const lifetimeMs = settings.lifetimeMinutes * 60_000;
    const waitMs = Math.min(lifetimeMs, containers / callsPerMs || 0);
    // The memory that it holds until its next call, for each millisecond that it then saves.
    const costAt = (ageMs: number): number => (action.memoryMb * (waitMs + ageMs)) / startMs;
    const cost = [0, lifetimeMs].map((ageMs) => [ageMs, costAt(ageMs)] as const);
    pools.keep(container, { cost, lifetimeMs });
  },
});
