import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { PolicyDefinition } from '../../../core/policies/policy';
import { simulatedEnvironment } from '../../../simulator/simulated-environment';
import { PaperTrainer } from '../../../training/paper/paper-trainer';
import { runExperiments } from '../../../training/reproduction/experiments';
import { runTraining } from '../../../training/runner/runner';
import { loadScenario } from '../../../workloads/load-scenario';
import { TABLE_III_SHAPE } from '../../../workloads/paper-workloads';
import { syntheticWindows } from '../../../workloads/synthetic/generate';
import type { WorkloadSource } from '../../../workloads/workload';
import { REPOSITORY } from '../../support/cli';

jest.mock('../../../training/paper/paper-trainer', () => ({ PaperTrainer: { create: jest.fn() } }));
jest.mock('../../../training/runner/runner', () => ({ runTraining: jest.fn() }));
jest.mock('../../../simulator/simulated-environment', () => ({ simulatedEnvironment: jest.fn() }));
jest.mock('../../../adapters/process/progress', () => ({
  withProgress: (_: unknown, work: (step: () => void) => unknown) => work(() => {}),
}));

test('trains three networks, and measures each on its own workloads with new luck', async () => {
  const worlds: { source: WorkloadSource; seed: number; policies: string[] }[] = [];
  jest.mocked(simulatedEnvironment).mockImplementation((_, source, seed) => {
    const policies: string[] = [];
    worlds.push({ source, seed, policies });
    const call = { functionName: 'f', arrivedMs: 0, fctMs: 1, cold: false, invoker: 0 };
    return {
      async streamEpisode({ name }: PolicyDefinition, _key, sink) {
        policies.push(name);
        sink({ ...call, causedDelayMs: 0 });
      },
    };
  });
  const onnx = readFileSync(join(REPOSITORY, 'models', 'faasrank.onnx'));
  jest.mocked(runTraining).mockResolvedValue({ onnx, parameters: 0, episodes: 0, facts: [] });

  const { single, multi } = await runExperiments({
    scenario: await loadScenario('paper'),
    windows: syntheticWindows(TABLE_III_SHAPE).filter((_, index) => index % 20 === 0),
    schedule: { singleEpisodes: 1000, episodesPerWorkload: 50, repeats: 2 },
    seed: 1,
  });

  const budgets = jest.mocked(runTraining).mock.calls.map(([, budget]) => budget);
  const presets = jest.mocked(PaperTrainer.create).mock.calls.map(([preset]) => preset);
  expect(budgets.map(({ episodes }) => episodes)).toEqual([1000, 1000, 500]);
  expect(presets.map(({ episodesPerWorkload }) => episodesPerWorkload)).toEqual([1000, 1000, 50]);
  const trainings = worlds.filter(({ policies }) => policies.length === 0);
  const measurements = worlds.filter(({ policies }) => policies.length > 0);
  const workloads = [...single, ...multi].map(({ workload }) => workload);
  expect([
    trainings[0]!.source.draw(0, 0),
    trainings[1]!.source.draw(0, 0),
    ...multi.map((_, index) => trainings[2]!.source.draw(0, index)),
  ]).toEqual(workloads);
  expect(measurements.map(({ source }) => source.draw(0, 1))).toEqual(workloads);
  expect(measurements.map(({ policies }) => policies.length)).toEqual(Array(12).fill(6 * 2));
  expect(new Set(worlds.map(({ seed }) => seed)).size).toBe(3 + 12);
});
