import { DEFAULT_POLICY } from '../../core/registry/policies';
import type { PolicySummary } from '../../evaluation/comparison';
import { MEMORY_SHARES } from '../../workloads/service/settings';
import type { Evaluator, Trial } from './evaluator';
import { code, milliseconds, percent, share, table } from './markdown';

const EPISODES = 2;
const OURS = ['whiskrank', 'whiskrank-prepare'];
const RIVALS = ['faascache', 'cidre', 'histogram', 'knative'];
const LESS_MEMORY_SHARE = 0.6;
/** As counts of 128, 256, 512 and 1,024 MB. The first is stock's own, which varies with the calls. */
const MANIFESTS = [undefined, [0, 0, 0, 0], [1, 1, 0, 0], [2, 2, 0, 0], [1, 1, 1, 0], [1, 1, 1, 1]];

export interface Provider {
  readonly name: string;
  readonly training: string;
  readonly heldOut: string;
  /** They shorten the episodes, since every keeper is played under the network. */
  readonly overrides: readonly string[];
}

type Setting = Required<Pick<Trial, 'scenario' | 'trace' | 'overrides'>>;

export function providersOf(
  azure: Omit<Provider, 'name' | 'overrides'>,
  huawei: typeof azure,
): Provider[] {
  return [
    { name: 'Azure', ...azure, overrides: ['service.minutes=60'] },
    // All its functions are busy, so its cluster is warm much sooner.
    { name: 'Huawei', ...huawei, overrides: ['warmUpMs=600000', 'service.minutes=15'] },
  ];
}

export async function keepersTable(
  evaluator: Evaluator,
  providers: readonly Provider[],
): Promise<string> {
  const cases = providers.flatMap((provider) =>
    Object.keys(MEMORY_SHARES).map((memory) => rowsOf(evaluator, provider, memory)),
  );
  const head = [
    'Case',
    'Scheduler or keeper',
    'Added delay',
    'Against stock',
    'p99',
    'Cold starts',
  ];
  const more = ["Of the `stock` keeper's", 'Container starts', 'Prepared (in vain)', 'Failed'];
  return table([...head, ...more], (await Promise.all(cases)).flat());
}

/** Only Azure's trace has timers. */
export async function timersTable(evaluator: Evaluator, azure: Provider): Promise<string> {
  const cases = Object.keys(MEMORY_SHARES).flatMap((memory) =>
    ['own', 'zero', 'random'].map(async (timers) => {
      const own = timers === 'own' ? [] : [`service.timers=${timers}`];
      const setting = settingOf(azure, azure.heldOut, memory, ...own);
      const rows = await Promise.all(
        ['stock', ...OURS].map((name) => play(evaluator, setting, kept(name))),
      );
      const cells = rows.map(
        (row) => `${milliseconds(row.meanDelayMs!)}, ${share(row.coldStartRate)}`,
      );
      return [memory, code(timers), ...cells];
    }),
  );
  return table(['Memory', 'Timers', ...['stock', ...OURS].map(code)], await Promise.all(cases));
}

async function rowsOf(
  evaluator: Evaluator,
  provider: Provider,
  memory: string,
): Promise<string[][]> {
  const setting = settingOf(provider, provider.heldOut, memory);
  const manifest = await bestManifest(evaluator, settingOf(provider, provider.training, memory));
  const memoryMb = await invokerMbOf(evaluator, setting);
  const tuned = manifest ? withManifest(setting, manifest, memoryMb) : setting;
  const lessMb = `invokers.*.memoryMb=${Math.round(LESS_MEMORY_SHARE * memoryMb)}`;
  const smaller = { ...setting, overrides: [...setting.overrides, lessMb] };
  const entrants: [string, Setting, string][] = [
    ['stock OpenWhisk', setting, 'stock'],
    [code('fpc-tuned'), setting, 'fpc-tuned'],
    [`keeper ${code('stock')}`, setting, DEFAULT_POLICY],
    [`the same, stem cells ${labelOf(manifest)}`, tuned, DEFAULT_POLICY],
    ...RIVALS.map((name): [string, Setting, string] => [code(name), tuned, kept(name)]),
    ...OURS.map((name): [string, Setting, string] => [`**${code(name)}**`, setting, kept(name)]),
    [`the same, in ${100 * LESS_MEMORY_SHARE} % of the memory`, smaller, kept(OURS[1]!)],
  ];
  const rows = await Promise.all(entrants.map(([, own, policy]) => play(evaluator, own, policy)));
  const [stock, , unkept] = rows as [PolicySummary, PolicySummary, PolicySummary];
  return rows.map((row, index) => [
    [`**${provider.name}, ${memory}**`, `${count(row.calls)} calls`][index] ?? '',
    entrants[index]![0],
    `${row.meanDelayMs!.toFixed(1)} ms`,
    row === stock ? '' : percent(row.meanDelayMs! / stock.meanDelayMs! - 1),
    milliseconds(row.p99DelayMs!),
    count(row.coldStarts),
    index < 2 ? '' : `${Math.round((100 * row.coldStarts) / unkept.coldStarts)} %`,
    count(row.containerStarts!),
    row.preparations ? `${count(row.preparations)} (${count(row.unusedPreparations!)})` : '',
    count(row.failedCalls),
  ]);
}

/** It is chosen under a rule, which is far quicker to play than the network. */
async function bestManifest(
  evaluator: Evaluator,
  training: Setting,
): Promise<number[] | undefined> {
  const memoryMb = await invokerMbOf(evaluator, training);
  const fitting = MANIFESTS.filter((one) => !one || cellsMbOf(one) <= memoryMb / 3);
  const delaysMs = await Promise.all(
    fitting.map(async (one) => {
      const setting = one ? withManifest(training, one, memoryMb) : training;
      return (await play(evaluator, setting, 'hiku-hold', 1)).meanDelayMs!;
    }),
  );
  return fitting[delaysMs.indexOf(Math.min(...delaysMs))];
}

/** A sized cluster would get the memory of its stem cells on top, so that is held as it was. */
function withManifest(setting: Setting, counts: readonly number[], memoryMb: number): Setting {
  const cells = counts.flatMap((count, step) =>
    count > 0 ? { memoryMb: 128 << step, count } : [],
  );
  const own = [`platform.stemCells=${JSON.stringify(cells)}`, `invokers.*.memoryMb=${memoryMb}`];
  return { ...setting, overrides: [...setting.overrides, ...own] };
}

async function invokerMbOf(evaluator: Evaluator, setting: Setting): Promise<number> {
  const { cluster } = await evaluator.compare({ ...setting, policies: ['stock'], episodes: 1 });
  return cluster.memoryMb / cluster.invokers;
}

/** Each has a run of its own, so that the cores are shared out evenly. All meet the same calls. */
async function play(
  evaluator: Evaluator,
  setting: Setting,
  policy: string,
  episodes = EPISODES,
): Promise<PolicySummary> {
  return (await evaluator.compare({ ...setting, policies: [policy], episodes })).policies[0]!;
}

function settingOf(
  { overrides }: Provider,
  trace: string,
  memory: string,
  ...more: string[]
): Setting {
  return {
    scenario: 'service',
    trace,
    overrides: [...overrides, `service.memory=${memory}`, ...more],
  };
}

function kept(keeper: string): string {
  return keeper === 'stock' ? DEFAULT_POLICY : `${DEFAULT_POLICY}+${keeper}`;
}

function cellsMbOf(counts: readonly number[]): number {
  return counts.reduce((totalMb, count, step) => totalMb + count * (128 << step), 0);
}

function labelOf(counts: readonly number[] | undefined): string {
  if (!counts) return 'as they are';
  return (
    counts.flatMap((count, step) => (count > 0 ? `${count}x${128 << step}` : [])).join(', ') ||
    'none'
  );
}

function count(value: number): string {
  return value.toLocaleString('en');
}
