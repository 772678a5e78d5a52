import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { parse, stringify } from 'yaml';
import { HEURISTICS } from '../../core/registry/policies';
import type { Comparison, PolicySummary } from '../../evaluation/comparison';

const TIMEOUT_MS = 3_600_000;
const MAX_OUTPUT_BYTES = 2 ** 26;
const CLOSE_RATIO = 1.1;
const MAX_FINALISTS = 3;

export const RIVALS = HEURISTICS.map(({ name }) => name).filter((name) => name !== 'hiku-hold');

export interface Trial {
  readonly scenario: string;
  readonly policies: readonly string[];
  readonly episodes: number;
  readonly exclude?: string;
  /** On the scenario's own arrivals, and not the held-out trace. */
  readonly isSynthetic?: boolean;
}

/** Runs the built `whiskrank evaluate`, a process to a core. The first policy is the reference. */
export class Evaluator {
  private freeCores = availableParallelism();
  private readonly waiting: (() => void)[] = [];

  constructor(
    private readonly heldOutTrace: string,
    private readonly folder: string,
  ) {}

  async compare({
    scenario,
    policies,
    episodes,
    exclude,
    isSynthetic,
  }: Trial): Promise<Comparison> {
    const args = [
      ...['dist/cli/main.js', 'evaluate', '--json', '--scenario', scenario],
      ...(isSynthetic ? [] : ['--trace', this.heldOutTrace]),
      ...['--episodes', `${episodes}`, '--reference', policies[0]!],
      ...policies.flatMap((policy) => ['--policy', policy]),
      ...(exclude ? ['--exclude', exclude] : []),
    ];
    if (--this.freeCores < 0) await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      const limits = { timeout: TIMEOUT_MS, maxBuffer: MAX_OUTPUT_BYTES };
      const { stdout } = await promisify(execFile)(process.execPath, args, limits);
      console.error(`${scenario}: ${policies.length} policies`);
      return JSON.parse(stdout) as Comparison;
    } finally {
      this.freeCores++;
      this.waiting.shift()?.();
    }
  }

  /**
   * The fastest heuristic that does not hold calls. All are tried on `screening` episodes, and
   * those that come close then on all `episodes`.
   */
  async bestRival(scenario: string, screening: number, episodes: number): Promise<string> {
    const { policies } = await this.compare({ scenario, policies: RIVALS, episodes: screening });
    let ranked = policies.toSorted(byMean);
    const close = ranked.filter(({ meanFctMs }) => meanFctMs < CLOSE_RATIO * ranked[0]!.meanFctMs);
    if (screening < episodes && close.length > 1) {
      const finalists = close.slice(0, MAX_FINALISTS).map(({ policy }) => policy);
      const final = await this.compare({ scenario, policies: finalists, episodes });
      ranked = final.policies.toSorted(byMean);
    }
    return ranked[0]!.policy;
  }

  /** The path of a built-in scenario with one section changed. */
  variant(name: string, section: 'platform' | 'traffic', change: object): string {
    const file = `workloads/scenarios/${name}.yaml`;
    const scenario = parse(readFileSync(file, 'utf8')) as Record<string, object>;
    scenario[section] = { ...scenario[section], ...change };
    const path = join(this.folder, `${name}-${Object.entries(change).flat().join('-')}.yaml`);
    writeFileSync(path, stringify(scenario));
    return path;
  }
}

function byMean(a: PolicySummary, b: PolicySummary): number {
  return a.meanFctMs - b.meanFctMs;
}

export function rowOf({ policies }: Comparison, name: string): PolicySummary {
  return policies.find(({ policy }) => policy === name)!;
}
