import { resolvePolicy, resolveScheduler } from '../adapters/policies/resolve-policy';
import type { SchedulerDefinition } from '../core/episodes/environment';
import { KEEPER_NAMES, keeperNamed } from '../core/registry/keepers';
import { openSimulation } from '../evaluation/open-simulation';
import { mean } from '../lib/statistics';
import { searchSettings } from '../training/tuning/search';
import { playCases, type OpenCase } from '../training/tuning/tune';

const USAGE = 'usage: tsx scripts/tune-heuristics.ts AZURE_TRAINING HUAWEI_TRAINING [RULE...]';
const SEED = -1_000_000;
const SHORT_SCENARIOS = ['paper', 'single-threaded', 'mixed-hardware', 'noisy-neighbours', 'storm'];
const SHORT_EPISODES = 25;
/** Shorter than the scenario's own, so that many settings can be tried. */
const SERVICE_LENGTH = ['warmUpMs=1200000', 'service.minutes=40'];
/** The keepers are tuned under it, since it holds calls as the default does, and is far quicker. */
const KEEPERS_POLICY = 'hiku-hold';

/** The values to try, for each setting of each rule or keeper. The search starts from the first of each. */
const CHOICES: Record<string, Record<string, readonly number[]>> = {
  fpc: {
    pauseGraceMs: [5000, 1000, 3000, 7000, 10_000, 30_000],
    staleThresholdMs: [100, 10, 30, 300],
    checkIntervalMs: [20, 50, 100],
    queueGraceMs: [20_000, 600_000],
    fraction: [1, 0.9],
  },
  hermod: { callsPerCore: [0.125, 0.06, 0.25, 0.5, 1, 2] },
  'hiku-hold': { patience: [1, 0.125, 0.25, 0.5, 0.75, 1.5, 2] },
  'ch-rlu': { bound: [0.5, 0.01, 0.1, 1, 1.5], maxBound: [6, 1, 50], chainLength: [1, 3] },
  'earliest-finish': { causedWeight: [8, 1, 4, 16], coldPenalty: [16, 1, 4, 64] },
  'earliest-finish-hold': {
    patience: [0.5, 0.25, 1, 1.5],
    causedWeight: [4, 1, 8],
    coldPenalty: [16, 4, 64],
  },
  faascache: { usesExponent: [0.5, 1, 0] },
  cidre: { usesExponent: [0.5, 1], waitWeight: [0.2, 0.8, 3] },
  histogram: { head: [0.05, 0], tail: [0, 0.01], margin: [5, 0.1, 0.5], leastCalls: [10, 3] },
  knative: { windowMs: [3_600_000, 600_000, 60_000], utilisation: [0.3, 0.7, 0.1, 0.03] },
};

type Case = Omit<OpenCase, 'scenario' | 'arrivals'>;

interface Trial {
  readonly name: string;
  /** Geometric means over the cases of each kind. */
  readonly shortMs: number;
  readonly serviceMs: number;
  readonly eachMs: readonly number[];
  /** Both kinds of case weigh the same. */
  readonly loss: number;
}

/** Prints every setting that it tried, the best of each rule first. */
async function main([azure, huawei, ...wanted]: string[]): Promise<void> {
  if (!azure || !huawei || wanted.some((rule) => !(rule in CHOICES))) throw new Error(USAGE);
  const cases = await openCases(azure, huawei);
  for (const rule of wanted.length > 0 ? wanted : Object.keys(CHOICES)) {
    // FPC and the keepers are rivals only in service, so they give nothing up for the short runs.
    const isOfService = rule === 'fpc' || isKeeper(rule);
    const own = isOfService ? cases.filter(({ isInService }) => isInService) : cases;
    console.log(`${rule}: ms in short runs, in service, and in each case`);
    for (const { name, shortMs, serviceMs, eachMs } of await search(rule, own)) {
      const cells = [shortMs, serviceMs, ...eachMs].map((ms) => ms.toFixed(1).padStart(9));
      console.log(`${cells.join('')}  ${name}`);
    }
  }
}

async function openCases(azure: string, huawei: string): Promise<Case[]> {
  const cases: Case[] = [];
  for (const scenario of SHORT_SCENARIOS) {
    const { environment } = await openSimulation({ scenario, trace: azure, seed: SEED });
    cases.push({ environment, episodes: SHORT_EPISODES, isInService: false });
  }
  for (const trace of [azure, huawei]) {
    for (const memory of ['tight', 'medium', 'roomy']) {
      const overrides = [...SERVICE_LENGTH, `service.memory=${memory}`];
      const choice = { scenario: 'service', trace, seed: SEED, overrides };
      const { environment } = await openSimulation(choice);
      cases.push({ environment, episodes: 1, isInService: true });
    }
  }
  return cases;
}

function search(rule: string, cases: readonly Case[]): Promise<Trial[]> {
  const choices = CHOICES[rule]!;
  const firsts = Object.entries(choices).map(([setting, values]) => [setting, values[0]!] as const);
  return searchSettings(rule, choices, (name) => tryOn(cases, name), Object.fromEntries(firsts));
}

function isKeeper(name: string): boolean {
  return KEEPER_NAMES.includes(name.split(':')[0]!);
}

async function schedulerOf(name: string): Promise<SchedulerDefinition> {
  if (!isKeeper(name)) return resolveScheduler(name);
  return { ...(await resolvePolicy(KEEPERS_POLICY)), keeper: keeperNamed(name) };
}

async function tryOn(cases: readonly Case[], name: string): Promise<Trial> {
  const eachMs = await playCases(cases, await schedulerOf(name));
  const meanOf = (isInService: boolean): number =>
    Math.exp(mean(eachMs.filter((_, at) => cases[at]!.isInService === isInService).map(Math.log)));
  const [shortMs, serviceMs] = [meanOf(false), meanOf(true)];
  return { name, eachMs, shortMs, serviceMs, loss: (shortMs || 1) * serviceMs };
}

void main(process.argv.slice(2));
