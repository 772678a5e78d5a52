import { resolveSelector, SELECTOR_NAMES } from '../../../selection/core/selectors/registry';
import { compareSelectors } from '../../../selection/report/compare-selectors';
import { answerThesis } from '../../../selection/report/thesis-questions';
import { serveModels } from '../../../selection/simulation/serve-models';
import { casesOf } from '../../../selection/simulation/cases';
import { loadSelectionScenario } from '../../../selection/simulation/load-selection-scenario';
import { scratchFolder, whiskrank } from '../../support/cli';

jest.setTimeout(120_000);
const scratch = scratchFolder();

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
