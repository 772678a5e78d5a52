import type { Comparison } from '../../evaluation/comparison';
import { sum } from '../../lib/statistics';
import { loadScenario } from '../../workloads/load-scenario';
import { HOLDING_RIVALS, RIVALS, rowOf, type Evaluator, type Trial } from './evaluator';
import { code, difference, percent, seconds, table } from './markdown';

const EPISODES = 100;
/** For the large ones: the episodes on which the best heuristic is chosen, and those compared. */
const SCENARIOS: Record<string, { screening: number; episodes: number } | null> = {
  paper: null,
  'single-threaded': null,
  'mixed-functions': null,
  'mixed-hardware': null,
  'noisy-neighbours': null,
  churn: null,
  storm: null,
  'many-functions': { screening: 3, episodes: 20 },
  large: { screening: 3, episodes: 30 },
  huge: { screening: 1, episodes: 5 },
};
const ABLATED_SCENARIOS = ['paper', 'mixed-hardware', 'noisy-neighbours', 'storm'];
const STORM_MS_PER_MINUTE = [2000, 2200, 2400, 3000];
/** The means of the FaaSRank paper's Table V, against hashing. */
const PAPERS_DIFFERENCE: Record<string, number> = {
  greedy: 0.099,
  'round-robin': -0.205,
  'least-connections': -0.227,
  'static-rank': -0.238,
  faasrank: -0.23,
};

/** The tables of the results page. */
export class Sections {
  private readonly rivals = new Map<string, Promise<string>>();

  constructor(private readonly evaluator: Evaluator) {}

  async paper(): Promise<string> {
    const policies = [...RIVALS, ...HOLDING_RIVALS, 'faasrank', 'whiskrank', 'whiskrank-hold'];
    const trial = { scenario: 'paper', policies, episodes: EPISODES };
    const { policies: rows, fairness } = await this.evaluator.compare(trial);
    const worstPercent = (name: string): number | null | undefined =>
      fairness.policies.find(({ policy }) => policy === name)?.worstPercent;
    return table(
      ['Policy', 'Mean', 'Against hashing', 'p99', 'Cold starts', 'Worst function', 'In the paper'],
      rows
        .toSorted((a, b) => b.meanFctMs - a.meanFctMs)
        .map((row) => [
          code(row.policy),
          seconds(row.meanFctMs),
          row.policy === 'hashing' ? '' : difference(row),
          seconds(row.p99FctMs),
          `${(100 * row.coldStartRate).toFixed(1)} %`,
          row.policy === 'hashing' ? '' : percent(worstPercent(row.policy)! / 100 - 1),
          row.policy in PAPERS_DIFFERENCE ? percent(PAPERS_DIFFERENCE[row.policy]!) : '',
        ]),
    );
  }

  async scenarios(): Promise<string> {
    const policies = ['whiskrank', 'whiskrank-hold', ...HOLDING_RIVALS];
    const rows = Object.entries(SCENARIOS).map(async ([scenario, plan]) => {
      const episodes = plan?.episodes ?? EPISODES;
      const [rival, ours, holding, ...simple] = (await this.versus(scenario, policies)).policies;
      return [
        code(scenario),
        `${episodes}`,
        `${code(rival!.policy)}, ${seconds(rival!.meanFctMs)}`,
        difference(ours!),
        percent(ours!.p99FctMs / rival!.p99FctMs - 1),
        ...simple.map(({ relativeDifference }) => percent(relativeDifference)),
        difference(holding!),
        percent(holding!.p99FctMs / rival!.p99FctMs - 1),
      ];
    });
    const [ours, holding, ...simple] = policies.map(code) as [string, string, ...string[]];
    const head = ['Scenario', 'Episodes', 'Best heuristic', ours, 'Its p99', ...simple, holding];
    return table([...head, 'Its p99'], await Promise.all(rows));
  }

  async storm(): Promise<string> {
    const { evaluator } = this;
    const policies = [
      'hashing',
      'earliest-finish',
      'whiskrank',
      ...HOLDING_RIVALS,
      'whiskrank-hold',
    ];
    const rows = STORM_MS_PER_MINUTE.map(async (msPerMinute) => {
      const [scenario, overrides] = ['storm', [`traffic.msPerMinute=${msPerMinute}`]];
      const comparison = await evaluator.compare({
        scenario,
        overrides,
        policies,
        episodes: EPISODES,
      });
      const { functions, traffic } = await loadScenario(scenario);
      const { calls } = comparison.policies[0]!;
      const runsMs = comparison.fairness.functions.map((row) => {
        return row.calls * functions.find(({ name }) => name === row.function)!.runMs;
      });
      return [
        ((1000 * calls) / (EPISODES * traffic.windowMinutes * msPerMinute)).toFixed(1),
        seconds(sum(runsMs) / calls),
        ...comparison.policies.map(({ meanFctMs }) => seconds(meanFctMs)),
      ];
    });
    return table(
      ['Calls a second', 'Own run time', ...policies.map(code)],
      await Promise.all(rows),
    );
  }

  /** `models` are those of the seeds from 1 on. */
  async seeds(models: readonly string[], trainingTrace: string): Promise<string> {
    const holding = models.map((model) => `${model}-hold`);
    const trial = { scenario: 'paper', episodes: EPISODES };
    const [ofHashing, all, unseen, ofHolding] = await Promise.all([
      this.evaluator.compare({ ...trial, policies: ['hashing', ...models] }),
      this.versus('paper', [...models, ...holding]),
      this.versus('paper', models, { exclude: trainingTrace }),
      this.evaluator.compare({ ...trial, policies: ['hiku-hold', ...holding] }),
    ]);
    return table(
      ['Seed', 'Against hashing', 'Against the best heuristic', 'On unseen windows only'].concat(
        'With holding',
        'With holding, against `hiku-hold`',
      ),
      models.map((model, index) => [
        `${index + 1}`,
        difference(rowOf(ofHashing, model)),
        difference(rowOf(all, model)),
        difference(rowOf(unseen, model)),
        difference(rowOf(all, holding[index]!)),
        difference(rowOf(ofHolding, holding[index]!)),
      ]),
    );
  }

  async ingredients(ablations: readonly { label: string; model: string }[]): Promise<string> {
    const rows = [
      { label: 'the shipped model, with holding', model: 'whiskrank-hold' },
      { label: 'the shipped model', model: 'whiskrank' },
      ...ablations.map(({ label, model }) => ({ label: `short run, ${label}`, model })),
      { label: code('faasrank'), model: 'faasrank' },
    ];
    const models = rows.map(({ model }) => model);
    const columns = ABLATED_SCENARIOS.map(async (name) => {
      const [usual, ofUnprepared] = await Promise.all([
        this.versus(name, models),
        this.versus(name, ['whiskrank'], { overrides: ['platform.startingProfiles=false'] }),
      ]);
      return [...usual.policies.slice(1), ofUnprepared.policies[1]!].map(difference);
    });
    const cells = await Promise.all(columns);
    const labels = [...rows.map(({ label }) => label), 'the shipped model, no starting profiles'];
    return table(
      ['Model', ...ABLATED_SCENARIOS.map(code)],
      labels.map((label, row) => [label, ...cells.map((column) => column[row]!)]),
    );
  }

  /** Against the scenario's best heuristic, which comes first. */
  private async versus(
    scenario: string,
    others: readonly string[],
    { exclude, overrides }: Pick<Trial, 'exclude' | 'overrides'> = {},
  ): Promise<Comparison> {
    const { screening, episodes } = SCENARIOS[scenario] ?? {
      screening: EPISODES,
      episodes: EPISODES,
    };
    const setting = { scenario, episodes, overrides };
    const key = JSON.stringify(setting);
    if (!this.rivals.has(key)) this.rivals.set(key, this.evaluator.bestRival(setting, screening));
    const policies = [await this.rivals.get(key)!, ...others];
    return this.evaluator.compare({ ...setting, policies, exclude });
  }
}
