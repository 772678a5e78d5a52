import type { RealCall } from '../../core/episodes/real-run';
import { compareRealRuns, type RealRuns } from '../../evaluation/real-comparison';
import { code, delayDifference, milliseconds, table } from './markdown';
import { caseLabel } from './real';
import { readSteadyRuns } from './steady';

const RIVAL = 'hiku';

/** From the folders of `compare` under steady/pairs. */
export async function pairsTable(folder: string): Promise<string> {
  const rows = (await readSteadyRuns(folder, 'pairs')).map(rowsOf);
  const head = [
    'Case',
    'Policy',
    'Cold starts in each run',
    'Added delay',
    `Against ${code(RIVAL)}`,
  ];
  return table([...head, 'p99', 'Failed', 'Calls under a ban'], (await Promise.all(rows)).flat());
}

async function rowsOf(real: RealRuns): Promise<string[][]> {
  const { policies } = await compareRealRuns(real, { reference: RIVAL });
  return policies.map((row, index) => {
    const runs = real.runs
      .filter(({ policy }) => policy === row.policy)
      .sort((a, b) => a.episode - b.episode);
    const played = runs.flatMap(({ calls, warmUpCalls = [] }) => [...warmUpCalls, ...calls]);
    return [
      index === 0 ? caseLabel(real, row.calls) : '',
      code(row.policy),
      runs.map(({ calls }) => calls.filter(({ cold }) => cold).length).join(', '),
      milliseconds(row.meanDelayMs!),
      row.policy === RIVAL ? '' : delayDifference(row),
      milliseconds(row.p99DelayMs!),
      `${row.failedCalls}`,
      `${played.filter(isBanned).length}`,
    ];
  });
}

function isBanned({ fallback }: RealCall): boolean {
  return fallback === 'guard';
}
