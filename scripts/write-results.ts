import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { WHISKRANK_EPISODES, WHISKRANK_PRESET } from '../training/presets';
import { Evaluator } from './results/evaluator';
import { ABLATION_EPISODES, ABLATIONS, trainInto } from './results/runs';
import { samplingTable } from './results/sampling';
import { Sections } from './results/sections';

/** Trains the models that docs/results.md compares with the shipped one, and rewrites its tables. */
const PAGE = 'docs/results.md';
const SEEDS = [1, 2, 3];

async function main([trace, heldOutTrace, folder]: string[]): Promise<void> {
  if (!trace || !heldOutTrace || !folder) {
    throw new Error('usage: npm run results -- TRAINING_TRACE HELD_OUT_TRACE FOLDER_FOR_RUNS');
  }
  mkdirSync(folder, { recursive: true });
  const seeds = [];
  for (const seed of SEEDS) {
    const run = { trace, seed, episodes: WHISKRANK_EPISODES };
    seeds.push(await trainInto(folder, WHISKRANK_PRESET, run));
  }
  const ablations = [];
  for (const { label, preset } of ABLATIONS) {
    const run = { trace, seed: 1, episodes: ABLATION_EPISODES };
    ablations.push({ label, model: await trainInto(folder, preset, run) });
  }

  const sections = new Sections(new Evaluator(heldOutTrace, folder));
  const tables = Object.entries({
    scenarios: sections.scenarios(),
    paper: sections.paper(),
    storm: sections.storm(),
    seeds: sections.seeds(seeds, trace),
    sampling: samplingTable(heldOutTrace),
    ingredients: sections.ingredients(ablations),
  });
  const texts = await Promise.all(tables.map(([, text]) => text));
  let page = readFileSync(PAGE, 'utf8');
  tables.forEach(([name], index) => {
    const place = new RegExp(`(?<=<!-- ${name} -->\\n)[^]*?(?=<!-- end -->)`);
    page = page.replace(place, `\n${texts[index]}\n\n`);
  });
  writeFileSync(PAGE, await format(page, { ...(await resolveConfig(PAGE)), filepath: PAGE }));
}

void main(process.argv.slice(2));
