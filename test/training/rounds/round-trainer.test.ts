import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { exportModel } from '../../../training/network/export-model';
import { WHISKRANK_PRESET } from '../../../training/presets';
import { featureSetOf, mayHold, networkOf } from '../../../training/rounds/preset';
import { RoundTrainer } from '../../../training/rounds/round-trainer';
import { RunFolder } from '../../../training/runner/run-folder';
import { runTraining } from '../../../training/runner/runner';

const PRESET = {
  ...WHISKRANK_PRESET,
  validation: { ...WHISKRANK_PRESET.validation, intervalSteps: 1 },
};

function onnxOf(parameters) {
  const network = networkOf(PRESET);
  network.parameters.set(parameters);
  return Buffer.from(exportModel(featureSetOf(PRESET), network));
}

test('it keeps the weights that validated best, although later rounds have moved them', async () => {
  const costs = [0.9, 0.7, 0.8];
  const validated = [];
  const worker = {
    rollOut: async () => [{ meanFctMs: 1000, explainedVariance: 0.5 }],
    gradients: async (parameters) => {
      const gradient = new Float32Array(parameters.length).fill(1);
      return [{ gradient, loss: 0, entropy: 0, divergence: 0, clippedShare: 0 }];
    },
    validate: async (parameters) => [costs[validated.push(onnxOf(parameters)) - 1]],
  };
  const trainer = new RoundTrainer(PRESET, worker, 1);
  const { onnx: kept } = await runTraining(trainer, { episodes: 3 * 64, durationMs: Infinity });
  expect(validated.map((onnx) => onnx.equals(kept))).toEqual([false, true, false]);
});

const GAINS = () => 0.9;

test.each([
  ['no better validation', [0.7, 0.9, 0.8], GAINS, 0],
  ['a better one', [0.7, 0.6, 0.8], GAINS, 64],
  ['a better one, far ahead of hiku', [0.2, 0.1, 0.15], GAINS, 64],
  ['a loss with holding', [0.7, 0.6, 0.8], (at) => (mayHold(PRESET, at) ? 1.02 : 0.5), 0],
  ['a gain that could be chance', [0.7, 0.6, 0.8], (at) => (at % 8 < -3 ? 0.5 : 1.48), 0],
])('from a model, with %s, it keeps the right weights', async (_, costs, ratioOf, episode) => {
  const first = networkOf(PRESET).parameters.fill(0.1);
  const served = new Set();
  const worker = {
    rollOut: async () => [{ meanFctMs: 1000, explainedVariance: 0.5 }],
    gradients: async () => [
      { gradient: first, loss: 0, entropy: 0, divergence: 0, clippedShare: 0 },
    ],
    validate: async () => [costs.shift()],
    serve: async (parameters, workloads) =>
      workloads.map((at) => {
        served.add(at);
        return { calls: 1, total: parameters === first ? 1 : ratioOf(at) };
      }),
  };
  const trainer = new RoundTrainer(PRESET, worker, 1, first);
  const model = await runTraining(trainer, { episodes: 2 * 64, durationMs: Infinity });
  expect([model.keptEpisodes, onnxOf(first).equals(model.onnx)]).toEqual([episode, episode === 0]);
  expect([...served].filter((at) => at >= -PRESET.validation.episodes)).toEqual([]);
});

describe('a fine-tuning that is cut short', () => {
  const first = networkOf(PRESET).parameters.fill(0.1);
  const killed = () => Promise.reject(new Error('killed'));
  let directory;
  let cost;

  beforeEach(() => {
    directory = mkdtempSync(join(tmpdir(), 'whiskrank-tuning-'));
    cost = 1;
  });
  afterEach(() => rmSync(directory, { recursive: true, force: true }));

  /** Each validation is better than the one before. */
  function tune(rounds, { resume = false, serve } = {}) {
    const worker = {
      rollOut: async () => [{ meanFctMs: 1000, explainedVariance: 0.5 }],
      gradients: async () => [
        { gradient: first, loss: 0, entropy: 0, divergence: 0, clippedShare: 0 },
      ],
      validate: async (parameters) => [parameters === first ? 1 : (cost *= 0.9)],
      serve:
        serve ??
        (async (parameters, workloads) =>
          workloads.map(() => ({ calls: 1, total: parameters === first ? 1 : 0.9 }))),
    };
    const folder = new RunFolder(directory, { preset: 'p', scenario: '', arrivals: '', seed: 1 });
    folder.claim({ resume });
    const budget = { episodes: rounds * 64, durationMs: Infinity };
    return runTraining(new RoundTrainer(PRESET, worker, 1, first), budget, { folder });
  }
  const isSaved = (onnx) => readFileSync(join(directory, 'model.onnx')).equals(onnx);

  test('leaves the first weights, and its best ones are checked when it is resumed', async () => {
    await expect(tune(2, { serve: killed })).rejects.toThrow('killed');
    expect(isSaved(onnxOf(first))).toBe(true);
    const model = await tune(1, { resume: true });
    expect([model.keptEpisodes, isSaved(model.onnx)]).toEqual([128, true]);
  });

  test('leaves the checked result of the run that it resumed', async () => {
    const checked = await tune(1);
    await expect(tune(3, { resume: true, serve: killed })).rejects.toThrow('killed');
    expect([checked.keptEpisodes, isSaved(checked.onnx)]).toEqual([64, true]);
  });
});

test('the best weights of a narrower network are validated again before they are compared', async () => {
  const costs = [0.9, 0.8];
  const trainer = new RoundTrainer(PRESET, { validate: async () => [costs.shift()] }, 1);
  const narrow = Array(3386).fill(0);
  trainer.checkpoints.restore({
    ...{ rounds: 1, episodes: 64, parameters: narrow, averaged: narrow },
    optimiser: { steps: 1, firstMoment: narrow, secondMoment: narrow },
    best: { validation: 0.5, episodes: 64, parameters: narrow },
  });
  await trainer.validation.run(128);
  expect(trainer.validation.best).toMatchObject({ validation: 0.8, episodes: 128 });
});
