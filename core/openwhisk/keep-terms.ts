import { stemCellOf, type KeepTerms } from '../protocol/containers';
import type { Action } from '../protocol/controller-messages';
import type { Container, ContainerPool } from './container-pool';

/** After a call's end, by when its container has had terms if it is to get any. */
const TERMS_DUE_MS = 1000;

export function costAt({ agesMs, costs, shiftMs }: KeepTerms, sinceUseMs: number): number {
  const ageMs = sinceUseMs + shiftMs;
  let [low, high] = [0, agesMs.length - 1];
  if (ageMs <= agesMs[low]!) return costs[low]!;
  if (ageMs >= agesMs[high]!) return costs[high]!;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (agesMs[middle]! <= ageMs) low = middle;
    else high = middle;
  }
  const share = (ageMs - agesMs[low]!) / (agesMs[high]! - agesMs[low]!);
  return costs[low]! + share * (costs[high]! - costs[low]!);
}

/** When its terms last kept it running, or minus infinity. Its pause grace begins anew then. */
export function keptRunningAtMs({ terms, lastUsedMs }: Readonly<Container>, nowMs: number): number {
  const bornMs = lastUsedMs - (terms?.shiftMs ?? 0);
  let atMs = -Infinity;
  for (const [fromMs, toMs] of terms?.runningMs ?? []) {
    if (bornMs + fromMs <= nowMs) atMs = Math.max(atMs, Math.min(nowMs, bornMs + toMs));
  }
  return atMs;
}

/** A container without terms goes last while they may be on their way, and first after that. */
export function keepingCostOf(container: Readonly<Container>, nowMs: number): number {
  const { terms, lastUsedMs, idleSinceMs } = container;
  if (terms) return costAt(terms, nowMs - lastUsedMs);
  return nowMs - idleSinceMs < TERMS_DUE_MS ? -Number.MAX_VALUE : Infinity;
}

/** The stem cell that a cold start of the action would take, of those that the keeper has made. */
export function stemCellFor(pool: ContainerPool, action: Action): Container | undefined {
  return action.blackbox ? undefined : pool.latestFor(stemCellOf(action));
}

/**
 * The idle containers to evict so that `memoryMb` more fit, the dearest to keep first. Unlike OpenWhisk,
 * it frees only what is lacking. Undefined if those that cost more than `aboveCost` are too few.
 */
export function victimsByTerms(
  pool: ContainerPool,
  memoryMb: number,
  nowMs: number,
  aboveCost = -Infinity,
): Container[] | undefined {
  let lackingMb = pool.usedMb + memoryMb - pool.capacityMb;
  const victims: Container[] = [];
  while (lackingMb > 0) {
    const victim = dearestOf(pool, victims, nowMs, aboveCost);
    if (!victim) return undefined;
    victims.push(victim);
    lackingMb -= victim.action.memoryMb;
  }
  // A large victim can make the smaller ones before it needless.
  for (let index = victims.length - 2; index >= 0; index--) {
    if (lackingMb + victims[index]!.action.memoryMb > 0) continue;
    lackingMb += victims.splice(index, 1)[0]!.action.memoryMb;
  }
  return victims;
}

function dearestOf(
  { containers }: ContainerPool,
  taken: readonly Container[],
  nowMs: number,
  aboveCost: number,
): Container | undefined {
  let dearest: Container | undefined;
  let mostCost = aboveCost;
  for (const container of containers) {
    if (container.activeCalls > 0 || taken.includes(container)) continue;
    const cost = keepingCostOf(container, nowMs);
    const isOlderEqual = cost === mostCost && dearest && container.lastUsedMs < dearest.lastUsedMs;
    if (cost <= mostCost && !isOlderEqual) continue;
    dearest = container;
    mostCost = cost;
  }
  return dearest;
}
