import type { Comparison, PolicySummary } from '../../evaluation/comparison';
import { MEMORY_SHARES } from '../../workloads/service/settings';
import { HOLDING_RIVALS, RIVALS, rowOf, type Evaluator, type Trial } from './evaluator';
import { code, delayDifference, milliseconds, share, table } from './markdown';

const STOCK = 'hashing';
const OF_OPENWHISK = [STOCK, 'fpc', 'fpc-tuned'];
const MODELS = ['faasrank', 'whiskrank', 'whiskrank-hold'];
/** A trace that is shorter gives fewer. */
const EPISODES = 5;
const FINALISTS = 2;
const HEAD = ['Case', 'Policy', 'Added delay', 'Against stock', 'Against the better FPC', 'p99'];

/** `traces` are the held-out ones, by provider. */
export async function serviceTable(
  evaluator: Evaluator,
  traces: Record<string, string>,
): Promise<string> {
  const cases = Object.entries(traces).flatMap(([provider, trace]) =>
    Object.keys(MEMORY_SHARES).map(async (memory) => {
      const setting = { scenario: 'service', trace, overrides: [`service.memory=${memory}`] };
      return rowsOf(`${provider}, ${memory}`, await compareWithBestRules(evaluator, setting));
    }),
  );
  return table([...HEAD, 'Cold starts', 'Failed'], (await Promise.all(cases)).flat());
}

/** Every rule plays the first episode, and those that lead there play them all. */
async function compareWithBestRules(
  evaluator: Evaluator,
  setting: Omit<Trial, 'policies' | 'episodes'>,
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
  const policies = [...OF_OPENWHISK, ...finalists, ...HOLDING_RIVALS, ...MODELS];
  return evaluator.compare({ ...setting, policies, episodes: EPISODES });
}

function rowsOf(name: string, comparison: Comparison): string[][] {
  const { fpc, contrasts } = comparison.verdict!;
  const ranked = comparison.policies.toSorted(byDelay).map(({ policy }) => policy);
  const bestRules = [RIVALS, HOLDING_RIVALS].map((rules) =>
    ranked.find((policy) => policy !== STOCK && rules.includes(policy))!,
  );
  return [...OF_OPENWHISK, ...bestRules, ...MODELS].map((policy, index) => {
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
