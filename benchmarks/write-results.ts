import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { Evaluator } from './results/evaluator';
import { objectivesTable, workflowTable } from './results/objectives';
import { realTable } from './results/real';
import { trainAblations, trainSeeds } from './results/runs';
import { samplingTable } from './results/sampling';
import { Sections } from './results/sections';

/** Rewrites the tables of docs/results.md, or those named, and trains the models that they need. */
const PAGE = 'docs/results.md';
const USAGE = 'usage: npm run results -- TRAINING_TRACE HELD_OUT_TRACE FOLDER_FOR_RUNS [TABLE...]';
/** It reads runs of `compare`, so it is written only when it is named. */
const NEEDS_TESTBED = 'real';

async function main([trace, heldOutTrace, folder, ...names]: string[]): Promise<void> {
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
  if (!names.every((name) => tables.has(name))) {
    throw new Error(`${USAGE}\nThe tables are ${[...tables.keys()].join(', ')}.`);
  }
  mkdirSync(folder, { recursive: true });
  for (const [name, make] of tables) {
    const isWanted = names.length === 0 ? name !== NEEDS_TESTBED : names.includes(name);
    if (isWanted) await writeTable(name, await make());
  }
}

async function writeTable(name: string, text: string): Promise<void> {
  const place = new RegExp(`(?<=<!-- ${name} -->\\n)[^]*?(?=<!-- end -->)`);
  const old = readFileSync(PAGE, 'utf8');
  if (!place.test(old)) throw new Error(`${PAGE} has no place for the table ${name}`);
  const page = old.replace(place, `\n${text}\n\n`);
  writeFileSync(PAGE, await format(page, { ...(await resolveConfig(PAGE)), filepath: PAGE }));
}

void main(process.argv.slice(2));
