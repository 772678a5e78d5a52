import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { resolveSelector, SELECTOR_NAMES } from '../../../selection/core/selectors/definitions';
import { compareSelectors } from '../../../selection/report/compare-selectors';
import { answerThesis } from '../../../selection/report/thesis-questions';
import { serveModels } from '../../../selection/simulation/serve-models';
import { casesOf } from '../../../selection/simulation/cases';
import { loadSelectionScenario } from '../../../selection/simulation/load-selection-scenario';
import { scratchFolder, whiskrank } from '../../support/cli';

jest.setTimeout(120_000);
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

async function compare(selectors, episodes, isWanted = () => true) {
  const cases = [...casesOf(await loadSelectionScenario('mulambda'))].filter(isWanted);
  const serve = (own, name, episode) => serveModels(own, resolveSelector(name), [5, episode]);
  return compareSelectors(cases, { selectors, reference: 'mulambda', episodes, serve });
}

test.each(['SCP', 'MDA', 'PSA', 'ENV'])('ours is ahead of mulambda in %s', async (useCase) => {
  const isWanted = ({ label }) => label.experiment === 'use cases' && label.useCase === useCase;
  const [ours, theirs] = (await compare(['whiskrank', 'mulambda'], 10, isWanted)).policies;
  expect(ours.objective).toBeGreaterThan(theirs.objective);
});

test("the thesis's answers are judged by the figures", async () => {
  const { cases } = await compare(SELECTOR_NAMES.slice(1), 2);
  const firstVerdicts = (results) => answerThesis(results).map(({ findings }) => findings[0].holds);
  expect(firstVerdicts(cases)).toEqual(Array(5).fill(true));
  const renamed = { mulambda: 'round-robin', 'round-robin': 'mulambda' };
  const swapped = cases.map((result) => ({
    ...result,
    policies: result.policies.map((row) => ({ ...row, policy: renamed[row.policy] ?? row.policy })),
  }));
  expect(firstVerdicts(swapped)).toEqual(Array(5).fill(false));
});

test('at 89 requests at once, ours beats round-robin, which beats mulambda in latency', async () => {
  const selectors = ['whiskrank', 'round-robin', 'mulambda'];
  const args = ['--scenario', 'mulambda-concurrent', '--selector', selectors.join(), '--json'];
  const { policies } = JSON.parse((await whiskrank(['evaluate', ...args])).stdout);
  expect(policies.map(({ policy }) => policy)).toEqual(selectors);
  const [ours, turns, thesis] = policies;
  expect(ours.meanFctMs).toBeLessThan(0.9 * turns.meanFctMs);
  expect(ours.meanAccuracy).toBeGreaterThan(turns.meanAccuracy);
  expect(thesis.meanFctMs).toBeGreaterThan(turns.meanFctMs);
});

test.each([
  ['evaluate --scenario mulambda --selector best', '"best" is not a selector (whiskrank, mulambda'],
  ['evaluate --scenario mulambda --policy hiku', '--policy does not apply'],
  ['evaluate --scenario mulambda --episodes 9000', 'lower --episodes'],
  ['evaluate --selector mulambda', '--selector needs a scenario with models'],
  [`train --scenario mulambda --out ${scratch}/run`, 'only evaluate'],
])('%s is refused', async (command, message) => {
  expect(await whiskrank(command.split(' '))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(message),
  });
});
