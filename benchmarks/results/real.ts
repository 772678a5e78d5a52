import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { STOCK } from '../../core/registry/openwhisk-schedulers';
import {
  coldStartGuesses,
  compareRealRuns,
  noticesOf,
  pairedEpisodes,
  type RealRuns,
} from '../../evaluation/real-comparison';
import { calibrate, type Calibration } from '../../live/calibrate/calibrate-simulator';
import { readRealRuns } from '../../live/compare/real-runs-file';
import { code, difference, percent, seconds, share, table } from './markdown';

const RIVAL = 'hiku';
const CASES = ['light', 'medium', 'overloaded', 'storm'];

/** From the folders of `compare`. Only those under training/ are calibrated on. */
export async function realTable(folder: string): Promise<string> {
  const read = (part: string, names: readonly string[]): Promise<RealRuns[]> =>
    Promise.all(names.map((name) => readRealRuns(join(folder, part, name))));
  const names = readdirSync(join(folder, 'training')).sort();
  if (names.length === 0) throw new Error(`${folder}/training has no comparison`);
  const training = await read('training', names);
  const heldOut = await read(
    'held-out',
    CASES.filter((name) => existsSync(join(folder, 'held-out', name))),
  );
  const short = heldOut.find((real) => pairedEpisodes(real) < 2);
  if (short) throw new Error(`${short.scenario.name} needs two episodes or more`);
  const calibration = await calibrate(training, heldOut);
  const rows = [];
  for (const real of heldOut) rows.push(...(await rowsOf(real, calibration)));
  const head = ['Case', 'Policy', 'Mean', 'Against stock', `Against ${code(RIVAL)}`, 'p99'];
  return [
    table([...head, 'Cold starts', "The simulator's error"], rows),
    factsOf(heldOut, calibration),
  ].join('\n\n');
}

async function rowsOf(real: RealRuns, calibration: Calibration): Promise<string[][]> {
  const [againstStock, againstRival] = [await against(real, STOCK), await against(real, RIVAL)];
  const { policies } = await compareRealRuns(real, {});
  return policies.map((row, index) => {
    const { low, high } = row.meanFctIntervalMs!;
    const { error } = calibration.policies.find(
      ({ scenario, policy }) => scenario === real.scenario.name && policy === row.policy,
    )!;
    return [
      index === 0 ? caseLabel(real, row.calls) : '',
      code(row.policy),
      `${seconds(row.meanFctMs)} (${[low, high].map((ms) => (ms / 1000).toFixed(2)).join(' to ')})`,
      againstStock.get(row.policy) ?? '',
      againstRival.get(row.policy) ?? '',
      seconds(row.p99FctMs),
      share(row.coldStartRate),
      percent(error),
    ];
  });
}

export function caseLabel({ scenario }: RealRuns, calls: number): string {
  return `${code(scenario.name.replace('testbed-', ''))}, ${calls} calls`;
}

/** Each other policy's difference from it; none if it did not run. */
async function against(real: RealRuns, reference: string): Promise<Map<string, string>> {
  if (!real.policies.some(({ name }) => name === reference)) return new Map();
  const { policies } = await compareRealRuns(real, { reference });
  const others = policies.filter(({ policy }) => policy !== reference);
  return new Map(others.map((row) => [row.policy, difference(row)]));
}

function factsOf(heldOut: readonly RealRuns[], { overheads }: Calibration): string {
  const runs = heldOut.flatMap((real) => real.runs);
  const { precision, recall } = coldStartGuesses({ runs });
  return [
    `The agent's guesses of cold starts: precision ${known(precision)}, recall ${known(recall)}.`,
  ]
    .map((line) => `- ${line}`)
    .concat(notesOn(heldOut, overheads))
    .join('\n');
}

/** The items of a list that follows a table of real runs. */
export function notesOn(
  heldOut: readonly RealRuns[],
  overheads: Calibration['overheads'],
): string[] {
  const fitted = Object.entries(overheads).map(([name, value]) => `${code(name)} ${value}`);
  return [
    `- The fitted overheads: ${fitted.join(', ')}.`,
    ...heldOut.flatMap((real) =>
      noticesOf(real).map((text) => `- ${real.scenario.name}, ${text}.`),
    ),
  ];
}

function known(value: number | null): string {
  return value === null ? 'unknown' : share(value);
}
