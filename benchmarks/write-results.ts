import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { format, resolveConfig } from 'prettier';
import { Evaluator } from './results/evaluator';
import { fineTuningTable } from './results/fine-tuning';
import { headlineTable, readHeadline } from './results/headline';
import { headlineChart } from './results/headline-chart';
import { huntTable } from './results/hunt';
import { inServiceTable, readInService } from './results/in-service';
import { keepersTable, providersOf, timersTable, type Provider } from './results/keepers';
import { leversTable } from './results/levers';
import { replaceTable } from './results/marked-tables';
import { objectivesTable, workflowTable } from './results/objectives';
import { pairedHeadlineTable } from './results/paired-headline';
import { pairsTable } from './results/pairs';
import { realTable } from './results/real';
import { trainAblations, trainSeeds } from './results/runs';
import { samplingTable } from './results/sampling';
import { Sections } from './results/sections';
import { serviceTable } from './results/service';
import { readSteadyRuns, STEADY_CASES, steadyTable } from './results/steady';

const PAGE = 'docs/results.md';
const README = 'README.md';
const CHART = 'docs/images/results.svg';
const USAGE = `usage: npm run results -- TRAINING_TRACE HELD_OUT_TRACE FOLDER_FOR_RUNS [TABLE...] [--huawei FOLDER]
       npm run results -- readme`;
/** They read runs of `compare`, so they are written only when they are named. */
const NEED_TESTBED = ['real', 'steady', ...STEADY_CASES.map((name) => `pairs-${name}`)];
const NEED_HUAWEI = ['service', 'levers', 'keepers', 'timers', 'hunt', 'seeds', 'ingredients'];
/** It is made from the other tables as they then stand, so it is always written, and last. */
const DERIVED = 'readme';

/** Rewrites the tables of the results page, or those named, and then the README's figures. */
async function main(): Promise<void> {
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: { huawei: { type: 'string' } },
  });
  if (positionals.join(' ') !== DERIVED) await writeResultsPage(positionals, values.huawei);
  const page = readFileSync(PAGE, 'utf8');
  const cases = readInService(page);
  await writeTable(README, 'pairs', pairedHeadlineTable(page));
  await writeTable(README, 'in-service', inServiceTable(cases));
  await writeTable(README, 'headline', headlineTable(readHeadline(page)));
  mkdirSync(dirname(CHART), { recursive: true });
  writeFileSync(CHART, headlineChart(cases));
}

/** Trains the models that the tables need. */
async function writeResultsPage(
  [trace, heldOutTrace, folder, ...names]: string[],
  huawei: string | undefined,
): Promise<void> {
  if (!trace || !heldOutTrace || !folder) throw new Error(USAGE);
  const evaluator = new Evaluator(heldOutTrace, folder);
  const sections = new Sections(evaluator);
  const training = (): string[] => [trace, join(huawei!, 'train')];
  const providers = (): Provider[] =>
    providersOf(
      { training: trace, heldOut: heldOutTrace },
      { training: join(huawei!, 'train'), heldOut: join(huawei!, 'test') },
    );
  const tables = new Map<string, () => Promise<string>>([
    ['service', () => serviceTable(evaluator, providers())],
    ['levers', () => leversTable(providers())],
    ['keepers', () => keepersTable(evaluator, providers())],
    ['timers', () => timersTable(evaluator, providers()[0]!)],
    ['hunt', () => huntTable(evaluator, [heldOutTrace, join(huawei!, 'test')])],
    ['scenarios', () => sections.scenarios()],
    ['paper', () => sections.paper()],
    ['storm', () => sections.storm()],
    ['sampling', () => samplingTable(heldOutTrace)],
    ['seeds', async () => sections.seeds(await trainSeeds(folder, training()), trace)],
    ['ingredients', async () => sections.ingredients(await trainAblations(folder, training()))],
    ['fine-tuning', () => fineTuningTable({ evaluator, trace, folder })],
    ['herofake', () => objectivesTable(evaluator, 'herofake', { episodes: 5 })],
    ['darly', () => workflowTable(evaluator)],
    ['real', () => realTable(folder)],
    ['steady', () => steadyTable(folder)],
  ]);
  for (const name of STEADY_CASES) {
    tables.set(`pairs-${name}`, async () =>
      pairsTable(await readSteadyRuns(folder, 'pairs', name)),
    );
  }
  if (!names.every((name) => tables.has(name) || name === DERIVED)) {
    throw new Error(`${USAGE}\nThe tables are ${[...tables.keys(), DERIVED].join(', ')}.`);
  }
  const isWanted = (name: string): boolean =>
    names.length === 0 ? !NEED_TESTBED.includes(name) : names.includes(name);
  const needy = NEED_HUAWEI.find(isWanted);
  if (needy && !huawei)
    throw new Error(`${USAGE}\nThe table ${needy} needs --huawei, a folder with train/ and test/.`);
  mkdirSync(folder, { recursive: true });
  for (const [name, make] of tables) {
    if (isWanted(name)) await writeTable(PAGE, name, await make());
  }
}

async function writeTable(path: string, name: string, text: string): Promise<void> {
  const page = replaceTable(readFileSync(path, 'utf8'), name, text);
  writeFileSync(path, await format(page, { ...(await resolveConfig(path)), filepath: path }));
}

void main();
