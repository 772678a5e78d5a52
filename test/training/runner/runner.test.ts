import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { RunFolder } from '../../../training/runner/run-folder';
import { runTraining } from '../../../training/runner/runner';
import { Validation } from '../../../training/runner/validation';
import { scratchFolder } from '../../support/cli';

const scratch = scratchFolder();
const RUN = { preset: 'toy', scenario: 'toy', arrivals: 'made up', seed: 1 };
const STEP_MS = 1000;
let nowMs;

beforeEach(() => {
  nowMs = 0;
  jest.spyOn(performance, 'now').mockImplementation(() => nowMs);
});
afterEach(() => jest.restoreAllMocks());

/** Each step is one episode of one second. The model's only byte is the episode that it is of. */
function toyAlgorithm({ validation, checkpointSteps, atStart, failsAt } = {}) {
  const optimiser = { steps: 0, firstMoment: [], secondMoment: [] };
  const toy = {
    steps: 0,
    episodes: 0,
    validation,
    checkpoints: checkpointSteps && {
      intervalSteps: checkpointSteps,
      atStart,
      state: () => {
        const { steps: rounds, episodes } = toy;
        return { rounds, episodes, parameters: [], averaged: [], optimiser, best: null };
      },
      restore: ({ rounds, episodes }) => Object.assign(toy, { steps: rounds, episodes }),
    },
    async step() {
      if (toy.episodes + 1 === failsAt) throw new Error('killed');
      nowMs += STEP_MS;
      toy.steps++;
      return { episode: ++toy.episodes, meanFctMs: 1 };
    },
    model() {
      const onnx = Uint8Array.of(validation ? validation.best.episodes : toy.episodes);
      return { onnx, parameters: 0, episodes: toy.episodes, facts: [] };
    },
  };
  return toy;
}

function toyValidation(costOf, onTie = 'earlier') {
  const settings = { episodes: 3, intervalSteps: 2, averagedSteps: 4 };
  return new Validation(settings, { logField: 'cost', onTie, costOf }, new Float32Array(1));
}

function train(name, algorithm, { episodes = Infinity, durationMs = Infinity, ...claim }) {
  const folder = new RunFolder(join(scratch, name), RUN);
  folder.claim(claim);
  return runTraining(algorithm, { episodes, durationMs }, { folder });
}

const read = (name, file) => readFileSync(join(scratch, name, file), 'utf8');
const logOf = (name) =>
  read(name, 'episodes.jsonl')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
const checkpointOf = (name) => JSON.parse(read(name, 'checkpoint.json')).state;

test.each([
  ['episodes', { episodes: 3, durationMs: 10 * STEP_MS }, 3],
  ['time', { episodes: 10, durationMs: 2.5 * STEP_MS }, 3],
])('a run ends at its limit of %s, validated and with a checkpoint', async (name, budget, end) => {
  const validation = toyValidation(async () => 1);
  await train(name, toyAlgorithm({ validation, checkpointSteps: 100 }), budget);
  expect(logOf(name).map(({ cost }) => cost)).toEqual([undefined, 1, 1]);
  expect(checkpointOf(name).episodes).toBe(end);
});

test('time that runs out during a validation ends the run there', async () => {
  const validation = toyValidation(async () => (nowMs += 10 * STEP_MS));
  const model = await train('slow', toyAlgorithm({ validation }), { durationMs: 5 * STEP_MS });
  expect(model.episodes).toBe(2);
});

test.each([
  ['earlier', 4],
  ['later', 6],
])('the best of the held-out validations is kept, and of equals the %s', async (onTie, kept) => {
  const costs = [2, 1, 1, 3];
  const costOf = jest.fn(async () => costs.shift());
  await train(onTie, toyAlgorithm({ validation: toyValidation(costOf, onTie) }), { episodes: 8 });
  expect(read(onTie, 'model.onnx').charCodeAt(0)).toBe(kept);
  expect(costOf).toHaveBeenCalledWith(expect.anything(), [-1, -2, -3]);
});

test('the average of the weights has a short memory at first, and then its own', () => {
  const validation = toyValidation(async () => 1);
  validation.addToAverage(Float32Array.of(8), 2);
  validation.addToAverage(Float32Array.of(8), 100);
  expect([...validation.averaged]).toEqual([4 + (8 - 4) / 4]);
});

test('a resumed run repeats the steps after its checkpoint, and logs each once', async () => {
  const killed = train('resumed', toyAlgorithm({ checkpointSteps: 2, failsAt: 4 }), {
    episodes: 5,
  });
  await expect(killed).rejects.toThrow('killed');
  expect([logOf('resumed').length, checkpointOf('resumed').episodes]).toEqual([3, 2]);
  await train('resumed', toyAlgorithm({ checkpointSteps: 2 }), { episodes: 5, resume: true });
  expect(logOf('resumed').map(({ episode }) => episode)).toEqual([1, 2, 3, 4, 5]);
});

test.each([true, false])(
  'a failed first step leaves a checkpoint if asked (%s)',
  async (atStart) => {
    const algorithm = toyAlgorithm({ checkpointSteps: 1, atStart, failsAt: 1 });
    await expect(train(`start-${atStart}`, algorithm, { episodes: 2 })).rejects.toThrow('killed');
    expect(existsSync(join(scratch, `start-${atStart}`, 'checkpoint.json'))).toBe(atStart);
  },
);

test('a run without checkpoints replaces an earlier one only once it has a result', async () => {
  await train('replaced', toyAlgorithm({ checkpointSteps: 1 }), { episodes: 3 });
  const options = { episodes: 2, overwrite: true };
  await expect(train('replaced', toyAlgorithm({ failsAt: 1 }), options)).rejects.toThrow('killed');
  expect([logOf('replaced').length, checkpointOf('replaced').episodes]).toEqual([3, 3]);
  await train('replaced', toyAlgorithm(), options);
  expect(logOf('replaced')).toHaveLength(2);
  expect(existsSync(join(scratch, 'replaced', 'checkpoint.json'))).toBe(false);
});
