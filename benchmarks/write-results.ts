import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { Evaluator } from './results/evaluator';
import { headlineTable, readHeadline } from './results/headline';
import { headlineChart } from './results/headline-chart';
import { replaceTable } from './results/marked-tables';
import { objectivesTable, workflowTable } from './results/objectives';
import { realTable } from './results/real';
import { trainAblations, trainSeeds } from './results/runs';
import { samplingTable } from './results/sampling';
import { Sections } from './results/sections';

const PAGE = 'docs/results.md';
const README = 'README.md';
const CHART = 'docs/images/results.svg';
const USAGE = `usage: npm run results -- TRAINING_TRACE HELD_OUT_TRACE FOLDER_FOR_RUNS [TABLE...]
       npm run results -- readme`;
/** It reads runs of `compare`, so it is written only when it is named. */
const NEEDS_TESTBED = 'real';
/** It is made from the other tables as they then stand, so it is always written, and last. */
const DERIVED = 'readme';

/** Rewrites the tables of the results page, or those named, and then the README's figures. */
async function main(args: string[]): Promise<void> {
  if (args.join(' ') !== DERIVED) await writeResultsPage(args);
  const cases = readHeadline(readFileSync(PAGE, 'utf8'));
  await writeTable(README, 'headline', headlineTable(cases));
  mkdirSync(dirname(CHART), { recursive: true });
  writeFileSync(CHART, headlineChart(cases));
}

/** Trains the models that the tables need. */
async function writeResultsPage([trace, heldOutTrace, folder, ...names]: string[]): Promise<void> {
  if (!trace || !heldOutTrace || !folder) throw new Error(USAGE);
  const evaluator = new Evaluator(heldOutTrace, folder);
  const sections = new Sections(evaluator);
  const tables = new Map<string, () => Promise<string>>([
    ['scenarios', () => sections.scenarios()],
    ['paper', () => sections.paper()],
    ['storm', () => sections.storm()],
    ['sampling', () => samplingTable(heldOutTrace)],
    ['seeds', async () => sections.seeds(await trainSeeds(folder, trace), trace)],
    ['ingredients', async () => sections.ingredients(await trainAblations(folder, trace))],
    ['herofake', () => objectivesTable(evaluator, 'herofake', { episodes: 5 })],
    ['darly', () => workflowTable(evaluator)],
    [NEEDS_TESTBED, () => realTable(folder)],
  ]);
  if (!names.every((name) => tables.has(name) || name === DERIVED)) {
    throw new Error(`${USAGE}\nThe tables are ${[...tables.keys(), DERIVED].join(', ')}.`);
  }
  mkdirSync(folder, { recursive: true });
  for (const [name, make] of tables) {
    const isWanted = names.length === 0 ? name !== NEEDS_TESTBED : names.includes(name);
    if (isWanted) await writeTable(PAGE, name, await make());
  }
}

async function writeTable(path: string, name: string, text: string): Promise<void> {
  const page = replaceTable(readFileSync(path, 'utf8'), name, text);
  writeFileSync(path, await format(page, { ...(await resolveConfig(path)), filepath: path }));
}

void main(process.argv.slice(2));
