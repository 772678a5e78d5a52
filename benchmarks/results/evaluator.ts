import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { replaceFile } from '../../adapters/files/replace-file';
import { HEURISTICS } from '../../core/registry/policies';
import type { Comparison, PolicySummary } from '../../evaluation/comparison';
import type { Hunt } from '../../evaluation/hunt';
import type { Run } from '../../evaluation/outcome';

const TIMEOUT_MS = 3_600_000;
const MAX_OUTPUT_BYTES = 2 ** 26;
const CLOSE_RATIO = 1.1;
const MAX_FINALISTS = 3;

const RULES = HEURISTICS.map(({ name }) => name);
export const HOLDING_RIVALS = RULES.filter((name) => name.endsWith('-hold'));
export const RIVALS = RULES.filter((name) => !HOLDING_RIVALS.includes(name));

export interface Trial {
  readonly scenario: string;
  readonly policies: readonly string[];
  readonly episodes: number;
  readonly exclude?: string;
  /** In place of the held-out Azure trace. */
  readonly trace?: string;
  readonly overrides?: readonly string[];
  /** On the scenario's own arrivals, and not the held-out trace. */
  readonly isSynthetic?: boolean;
}

/** Runs the built `whiskrank`, a process to a core. The first policy is the reference. */
export class Evaluator {
  private freeCores = availableParallelism();
  private readonly results = new Map<string, Promise<unknown>>();
  private readonly waiting: (() => void)[] = [];

  /** A result that `folder` already holds is not worked out again. */
  constructor(
    private readonly heldOutTrace: string,
    private readonly folder: string,
  ) {}

  compare({
    scenario,
    policies,
    episodes,
    exclude,
    trace = this.heldOutTrace,
    overrides = [],
    isSynthetic,
  }: Trial): Promise<Comparison & Run> {
    const args = [
      ...['evaluate', '--scenario', scenario],
      ...(isSynthetic ? [] : ['--trace', trace]),
      ...overrides.flatMap((override) => ['--set', override]),
      ...['--episodes', `${episodes}`, '--reference', policies[0]!],
      ...policies.flatMap((policy) => ['--policy', policy]),
      ...(exclude ? ['--exclude', exclude] : []),
    ];
    return this.run(args);
  }

  hunt(args: readonly string[]): Promise<Hunt> {
    return this.run(['hunt', ...args]);
  }

  /**
   * The fastest heuristic that does not hold calls. All are tried on `screening` episodes, and
   * those that come close then on all `episodes`.
   */
  async bestRival(setting: Omit<Trial, 'policies'>, screening: number): Promise<string> {
    const { policies } = await this.compare({ ...setting, policies: RIVALS, episodes: screening });
    let ranked = policies.toSorted(byMean);
    const close = ranked.filter(({ meanFctMs }) => meanFctMs < CLOSE_RATIO * ranked[0]!.meanFctMs);
    if (screening < setting.episodes && close.length > 1) {
      const finalists = close.slice(0, MAX_FINALISTS).map(({ policy }) => policy);
      const final = await this.compare({ ...setting, policies: finalists });
      ranked = final.policies.toSorted(byMean);
    }
    return ranked[0]!.policy;
  }

  /** The JSON that a command prints. */
  run<Result>(args: readonly string[]): Promise<Result> {
    const name = createHash('sha256').update(args.join('\n')).digest('hex').slice(0, 16);
    const path = join(this.folder, `${args[0]}-${name}.json`);
    if (!this.results.has(path)) this.results.set(path, this.runInto(path, args));
    return this.results.get(path) as Promise<Result>;
  }

  private async runInto<Result>(path: string, args: readonly string[]): Promise<Result> {
    if (existsSync(path)) return JSON.parse(readFileSync(path, 'utf8')) as Result;
    if (--this.freeCores < 0) await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      const limits = { timeout: TIMEOUT_MS, maxBuffer: MAX_OUTPUT_BYTES };
      const command = ['dist/cli/main.js', ...args, '--json'];
      const { stdout } = await promisify(execFile)(process.execPath, command, limits);
      console.error(args.join(' '));
      replaceFile(path, stdout);
      return JSON.parse(stdout) as Result;
    } finally {
      this.freeCores++;
      this.waiting.shift()?.();
    }
  }
}

function byMean(a: PolicySummary, b: PolicySummary): number {
  return a.meanFctMs - b.meanFctMs;
}

export function rowOf({ policies }: Comparison, name: string): PolicySummary {
  return policies.find(({ policy }) => policy === name)!;
}
