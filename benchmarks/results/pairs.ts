import type { RealCall } from '../../core/episodes/real-run';
import { STOCK } from '../../core/registry/openwhisk-schedulers';
import { compareRealRuns, noticesOf, type RealRuns } from '../../evaluation/real-comparison';
import { code, delayDifference, milliseconds, table } from './markdown';
import { caseLabel } from './real';

/** By the name that the table's heading gives each. */
const RIVALS = { stock: STOCK, FPC: 'fpc', '`hiku`': 'hiku' };

/** Each case has a table of its own, since each takes hours and needs another testbed. */
export async function pairsTable(real: RealRuns): Promise<string> {
  const comparisons = await Promise.all(
    Object.values(RIVALS).map((reference) => compareRealRuns(real, { reference })),
  );
  const rows = comparisons[0]!.policies.map((row, index) => {
    const runs = real.runs
      .filter(({ policy }) => policy === row.policy)
      .sort((a, b) => a.episode - b.episode);
    const played = runs.flatMap(({ calls, warmUpCalls = [] }) => [...warmUpCalls, ...calls]);
    const ofRuns = runs.map(({ calls }) => calls.filter(({ cold }) => cold).length);
    return [
      index === 0 ? caseLabel(real, row.calls) : '',
      code(row.policy),
      `${row.coldStarts} (${ofRuns.join(', ')})`,
      milliseconds(row.meanDelayMs!),
      ...comparisons.map(({ reference, policies }) =>
        row.policy === reference ? '' : delayDifference(policies[index]!),
      ),
      milliseconds(row.p99DelayMs!),
      `${row.failedCalls}`,
      `${played.filter(isBanned).length}`,
    ];
  });
  const head = [
    ...['Case', 'Policy', 'Cold starts (in each run)', 'Added delay'],
    ...Object.keys(RIVALS).map((name) => `Against ${name}`),
    ...['p99', 'Failed', 'Calls under a ban'],
  ];
  const notices = noticesOf(real).map((text) => `- ${text}.`);
  return [table(head, rows), notices.join('\n')].join('\n\n').trimEnd();
}

function isBanned({ fallback }: RealCall): boolean {
  return fallback === 'guard';
}
