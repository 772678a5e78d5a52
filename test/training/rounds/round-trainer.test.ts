import { exportModel } from '../../../training/network/export-model';
import { WHISKRANK_PRESET } from '../../../training/presets';
import { featureSetOf, networkOf } from '../../../training/rounds/preset';
import { RoundTrainer } from '../../../training/rounds/round-trainer';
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

test.each([
  [[0.7, 0.9, 0.8], 0],
  [[0.7, 0.6, 0.8], 64],
  [[0.2, 0.1, 0.15], 64],
])('from a model, with the validations %j, it keeps episode %i', async (costs, episode) => {
  const first = networkOf(PRESET).parameters.fill(0.1);
  const worker = {
    rollOut: async () => [{ meanFctMs: 1000, explainedVariance: 0.5 }],
    gradients: async () => [
      { gradient: first, loss: 0, entropy: 0, divergence: 0, clippedShare: 0 },
    ],
    validate: async () => [costs.shift()],
  };
  const trainer = new RoundTrainer(PRESET, worker, 1, first);
  const model = await runTraining(trainer, { episodes: 2 * 64, durationMs: Infinity });
  expect([model.keptEpisodes, onnxOf(first).equals(model.onnx)]).toEqual([episode, episode === 0]);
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
