import { readFileSync, writeFileSync } from 'node:fs';
import { openSimulation } from '../cli/open-simulation';
import { resolvePolicy } from '../cli/resolve-policy';
import { HEURISTICS } from '../core/policies/heuristics';
import { comparePolicies, type PolicySummary } from '../evaluation/comparison';

/** Rewrites the simulated tables of docs/results.md from a held-out trace. */
const PAGE = 'docs/results.md';
const GENERATED = /(?<=<!-- generated -->\n)[^]*(?=\n<!-- end -->)/;
const NETWORKS = ['faasrank', 'whiskrank'];
const EPISODES = {
  paper: 100,
  'single-threaded': 100,
  'mixed-functions': 100,
  'mixed-hardware': 100,
  'noisy-neighbours': 100,
  churn: 100,
  storm: 100,
  'many-functions': 10,
  large: 5,
};
/** The means of the FaaSRank paper's Table V, against hashing. */
const PAPERS_DIFFERENCE: Record<string, number> = {
  greedy: 0.099,
  'round-robin': -0.205,
  'least-connections': -0.227,
  'static-rank': -0.238,
  faasrank: -0.23,
};

const seconds = (ms: number): string => `${(ms / 1000).toFixed(2)} s`;
const signed = (share: number): string => `${share > 0 ? '+' : ''}${(100 * share).toFixed(1)}`;

function difference({ relativeDifference, relativeDifferenceInterval }: PolicySummary): string {
  const { low, high } = relativeDifferenceInterval!;
  return `${signed(relativeDifference)} % (${signed(low)} to ${signed(high)})`;
}

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

function paperTable(policies: readonly PolicySummary[]): string {
  return table(
    ['Policy', 'Mean', 'Against hashing', 'p99', 'Cold starts', 'In the paper'],
    policies
      .toSorted((a, b) => b.meanFctMs - a.meanFctMs)
      .map((row) => [
        `\`${row.policy}\``,
        seconds(row.meanFctMs),
        row.policy === 'hashing' ? '' : difference(row),
        seconds(row.p99FctMs),
        `${(100 * row.coldStartRate).toFixed(1)} %`,
        row.policy in PAPERS_DIFFERENCE ? `${signed(PAPERS_DIFFERENCE[row.policy]!)} %` : '',
      ]),
  );
}

async function main(trace: string | undefined): Promise<void> {
  if (!trace) throw new Error('usage: write-results.ts HELD_OUT_TRACE');
  const networks = await Promise.all(NETWORKS.map(resolvePolicy));
  const rows = [];
  let ofPaper = '';
  for (const [scenario, episodes] of Object.entries(EPISODES)) {
    const { environment } = await openSimulation({ scenario, trace, seed: 1 }, 'evaluation');
    const field = scenario === 'paper' ? [...HEURISTICS, ...networks] : HEURISTICS;
    const { policies } = await comparePolicies(environment, { policies: field, episodes });
    if (scenario === 'paper') ofPaper = paperTable(policies);
    const meanMsOf = (name: string): number => policies.find((p) => p.policy === name)!.meanFctMs;
    const best = HEURISTICS.toSorted((a, b) => meanMsOf(a.name) - meanMsOf(b.name))[0]!;
    const plan = { policies: [best, ...networks], episodes, reference: best.name };
    const [rival, papers, ours] = (await comparePolicies(environment, plan)).policies;
    rows.push([
      `\`${scenario}\``,
      `${episodes}`,
      seconds(meanMsOf('hashing')),
      `\`${best.name}\`, ${seconds(rival!.meanFctMs)}`,
      `${signed(papers!.relativeDifference)} %`,
      difference(ours!),
      `${signed(ours!.p99FctMs / rival!.p99FctMs - 1)} %`,
    ]);
    console.error(rows.at(-1)!.join('  '));
  }
  const head = ['Scenario', 'Episodes', '`hashing`', 'Best heuristic', '`faasrank` against it'];
  const ofAll = table([...head, '`whiskrank` against it', 'Its p99 against it'], rows);
  const text = `\n### The paper's scenario\n\n${ofPaper}\n\n### Against the best heuristic\n\n${ofAll}\n`;
  writeFileSync(PAGE, readFileSync(PAGE, 'utf8').replace(GENERATED, text));
}

void main(process.argv[2]);
