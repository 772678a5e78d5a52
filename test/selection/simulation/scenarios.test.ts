import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { resolveSelector } from '../../../selection/core/selectors/registry';
import { serveModels } from '../../../selection/simulation/serve-models';
import { casesOf } from '../../../selection/simulation/cases';
import { loadSelectionScenario } from '../../../selection/simulation/load-selection-scenario';
import { scratchFolder } from '../../support/cli';

const scratch = scratchFolder();

function load(fields) {
  const path = join(scratch, 'own.yaml');
  writeFileSync(path, JSON.stringify({ version: 1, name: 'own', base: 'mulambda', ...fields }));
  return loadSelectionScenario(path);
}

test("a model's delay and confidence are the thesis's formulas", async () => {
  const model = { baseMs: 20, perUnitMs: 4, perCallMs: 700, jitterMs: 0, gamma: 0.5 };
  const scenario = await load({
    models: { only: { ...model, confidences: [0.8, 0.8, 0.8, 0.8] } },
    schedules: { far: [[], ['only']] },
    experiments: [{ name: 'a', sizes: [10], concurrency: [2], bursts: 2, coldStartMs: 1000 }],
  });
  const [first] = casesOf(scenario);
  const served = await serveModels(first, resolveSelector('random'), [1]);
  expect(served.map(({ latencyMs, cold, confidence }) => [latencyMs, cold, confidence])).toEqual([
    [1090, true, 0.4],
    [1790, true, 0.4],
    [90, false, 0.4],
    [790, false, 0.4],
  ]);
});

test.each([
  [{ schedules: { a: [['Nobody']] } }, 'schedules.a: "Nobody" is not defined'],
  [{ nodeDelaysMs: [1] }, 'more nodes than delays'],
  [{ experiments: [{ name: 'a', sizes: [1], concurrency: [1] }] }, 'either requests or bursts'],
  [{ base: 'own.yaml' }, 'base: expected mulambda'],
  [{ version: undefined }, 'version'],
])('%j is refused', async (fields, message) => {
  await expect(load(fields)).rejects.toThrow(message);
});
