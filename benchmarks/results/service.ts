import type { Comparison, PolicySummary } from '../../evaluation/comparison';
import { MEMORY_SHARES } from '../../workloads/service/settings';
import { HOLDING_RIVALS, RIVALS, rowOf, type Evaluator, type Trial } from './evaluator';
import type { Provider } from './keepers';
import { code, delayDifference, milliseconds, share, table } from './markdown';

const STOCK = 'hashing';
const OF_OPENWHISK = [STOCK, 'fpc', 'fpc-tuned'];
const MODELS = ['faasrank', 'whiskrank', 'whiskrank-hold'];
/** Eight hours of a trace give no more. */
const EPISODES = 3;
const FINALISTS = 2;
const HEAD = ['Case', 'Policy', 'Added delay', 'Against stock', 'Against the best FPC', 'p99'];

const PAUSE_GRACES_MS = [3000, 10_000, 30_000, 60_000, 120_000, 300_000, 600_000];

type Setting = Omit<Trial, 'policies' | 'episodes'>;

export async function serviceTable(
  evaluator: Evaluator,
  providers: readonly Provider[],
): Promise<string> {
  const cases = providers.flatMap(({ name: provider, training, heldOut }) =>
    Object.keys(MEMORY_SHARES).map(async (memory) => {
      const setting = { scenario: 'service', overrides: [`service.memory=${memory}`] };
      const ownFpc = await fpcTunedFor(evaluator, { ...setting, trace: training });
      const comparison = await compareWithBestRules(
        evaluator,
        { ...setting, trace: heldOut },
        ownFpc,
      );
      return rowsOf(`${provider}, ${memory}`, comparison);
    }),
  );
  return table([...HEAD, 'Cold starts', 'Failed'], (await Promise.all(cases)).flat());
}

/**
 * FPC as an operator would tune it for this one cluster. A longer grace saves resumes, until the
 * memory that it locks makes calls wait.
 */
async function fpcTunedFor(evaluator: Evaluator, setting: Setting): Promise<string> {
  let best: PolicySummary | undefined;
  for (const graceMs of PAUSE_GRACES_MS) {
    const policies = [`fpc-tuned:pauseGraceMs=${graceMs}`];
    const [trial] = (await evaluator.compare({ ...setting, policies, episodes: 1 })).policies;
    if (best && byDelay(trial!, best) >= 0) break;
    best = trial;
  }
  return best!.policy;
}

/** Every rule plays the first episode, and those that lead there play them all. */
async function compareWithBestRules(
  evaluator: Evaluator,
  setting: Setting,
  ownFpc: string,
): Promise<Comparison> {
  const others = RIVALS.filter((name) => name !== STOCK);
  const { policies: screened } = await evaluator.compare({
    ...setting,
    policies: others,
    episodes: 1,
  });
  const finalists = screened
    .toSorted(byDelay)
    .slice(0, FINALISTS)
    .map(({ policy }) => policy);
  const policies = [...OF_OPENWHISK, ownFpc, ...finalists, ...HOLDING_RIVALS, ...MODELS];
  return evaluator.compare({ ...setting, policies, episodes: EPISODES });
}

function rowsOf(name: string, comparison: Comparison): string[][] {
  const { fpc, contrasts } = comparison.verdict!;
  const ranked = comparison.policies.toSorted(byDelay).map(({ policy }) => policy);
  const bestRules = [RIVALS, HOLDING_RIVALS].map((rules) =>
    ranked.find((policy) => policy !== STOCK && rules.includes(policy))!,
  );
  const ownFpc = ranked.find((policy) => policy.startsWith('fpc-tuned:'))!;
  return [...OF_OPENWHISK, ownFpc, ...bestRules, ...MODELS].map((policy, index) => {
    const row = rowOf(comparison, policy);
    const againstFpc = contrasts.find((one) => one.policy === policy && one.against === fpc);
    return [
      [`**${name}**`, `${row.calls.toLocaleString('en')} calls`][index] ?? '',
      code(policy),
      milliseconds(row.meanDelayMs!),
      policy === STOCK ? '' : delayDifference(row),
      againstFpc ? delayDifference(againstFpc) : '',
      milliseconds(row.p99DelayMs!),
      share(row.coldStartRate),
      row.failedCalls.toLocaleString('en'),
    ];
  });
}

function byDelay(a: PolicySummary, b: PolicySummary): number {
  return a.meanDelayMs! - b.meanDelayMs!;
}
