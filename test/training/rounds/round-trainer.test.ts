import { exportModel } from '../../../training/network/export-model';
import { WHISKRANK_PRESET } from '../../../training/presets';
import { featureSetOf, networkOf } from '../../../training/rounds/preset';
import { RoundTrainer } from '../../../training/rounds/round-trainer';

const PRESET = { ...WHISKRANK_PRESET, validationRounds: 1 };

function onnxOf(parameters) {
  const network = networkOf(PRESET);
  network.parameters.set(parameters);
  return Buffer.from(exportModel(featureSetOf(PRESET), network));
}

test('it keeps the weights that validated best, although later rounds have moved them', async () => {
  const costShares = [0.9, 0.7, 0.8];
  const validated = [];
  const worker = {
    explore: async () => [{ meanFctMs: 1000, explainedVariance: 0.5 }],
    slopes: async (parameters) => {
      const gradient = new Float32Array(parameters.length).fill(1);
      return [{ gradient, loss: 0, entropy: 0, divergence: 0, clippedShare: 0 }];
    },
    validate: async (parameters) => [costShares[validated.push(onnxOf(parameters)) - 1]],
  };
  const trainer = new RoundTrainer(PRESET, worker, 1);
  for (let round = 0; round < 3; round++) await trainer.runRound(Infinity, () => false);
  const kept = trainer.bestModel().onnx;
  expect(validated.map((onnx) => onnx.equals(kept))).toEqual([false, true, false]);
});
