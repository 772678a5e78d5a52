import { Random } from '../../../lib/random';
import { logSumExp } from '../../../lib/softmax';
import { Mlp } from '../../../training/network/mlp';
import { TrainableNetwork } from '../../../training/network/trainable-network';
import { batchOf } from '../../../training/ppo/batch';
import { policyLoss, valueLoss } from '../../../training/ppo/ppo';

const SIZES = [26, 32, 16, 1];
const STEP = 1e-6;

/** The same network in plain double precision, sharing no code with the ONNX graphs. */
function referenceOutputs(parameters, features) {
  const outputs = [];
  for (let start = 0; start < features.length; start += SIZES[0]) {
    let values = Array.from(features.subarray(start, start + SIZES[0]));
    let offset = 0;
    for (const width of SIZES.slice(1)) {
      const next = [];
      for (let unit = 0; unit < width; unit++) {
        let total = parameters[offset + values.length * width + unit];
        values.forEach(
          (value, input) => (total += value * parameters[offset + input * width + unit]),
        );
        next.push(width === 1 ? total : Math.tanh(total));
      }
      offset += (values.length + 1) * width;
      values = next;
    }
    outputs.push(values[0]);
  }
  return outputs;
}

const random = new Random('gradients');
const mlp = new Mlp(26, [32, 16]);
mlp.parameters.set(mlp.parameters.map(() => 0.3 * random.normal()));

// Ratios and advantages on both sides of both clips, and different numbers of candidates.
const ratios = [1, 1.5, 1.5, 0.5, 0.5, 1.1];
const advantages = [0.7, 1, -1, 1, -1, -2];
const batch = batchOf(
  ratios.map((ratio, index) => {
    const candidates = 2 + (index % 3);
    const features = new Float32Array(26 * candidates).map(() => random.normal());
    const scores = referenceOutputs(mlp.parameters, features);
    const choice = random.index(candidates);
    const logProbability = scores[choice] - logSumExp(scores) - Math.log(ratio);
    return { kind: 'place', features, candidates, choice, logProbability };
  }),
);

test('ONNX Runtime computes the same outputs as the reference', async () => {
  const scores = await (await TrainableNetwork.create(mlp)).score(batch.features, batch.rows);
  const expected = referenceOutputs(mlp.parameters, batch.features);
  expect(Array.from(scores)).toEqual(expected.map((value) => expect.closeTo(value, 4)));
});

test('the clipped objective has its hand-worked value', () => {
  const outputs = referenceOutputs(mlp.parameters, batch.features);
  const { loss, clippedShare } = policyLoss(batch, outputs, advantages, 0.2);
  expect(loss).toBeCloseTo(-(0.7 + 1.2 - 1.5 + 0.5 - 0.8 - 2.2) / 6, 9);
  expect(clippedShare).toBeCloseTo(2 / 6, 9);
});

test.each([
  ['actor', (outputs) => policyLoss(batch, outputs, advantages, 0.2)],
  ['critic', (outputs) => valueLoss(batch, outputs, advantages)],
])("the %s's gradient matches central differences in all 1,409 parameters", async (_, lossOf) => {
  const network = await TrainableNetwork.create(mlp);
  const { gradient } = lossOf(await network.score(batch.features, batch.rows));
  const analytic = await network.gradient(batch.features, gradient);

  const parameters = Float64Array.from(mlp.parameters);
  const lossAt = (index, value) =>
    lossOf(referenceOutputs(parameters.with(index, value), batch.features)).loss;
  const errors = parameters.map((value, index) => {
    const numeric = (lossAt(index, value + STEP) - lossAt(index, value - STEP)) / (2 * STEP);
    return Math.abs(numeric - analytic[index]);
  });
  expect(errors).toHaveLength(1409);
  expect(Math.max(...analytic.map(Math.abs))).toBeGreaterThan(0.05);
  expect(Math.max(...errors)).toBeLessThan(1e-5);
});

test('with a second output and a shortcut, the gradient of placing and of holding matches central differences', async () => {
  const twin = new Mlp(3, [4], 2, { hasShortcut: true });
  twin.parameters.set(twin.parameters.map(() => random.normal()));
  const network = await TrainableNetwork.create(twin);
  const decision = (kind, candidates, choice) => {
    const features = new Float32Array(3 * candidates).map(() => random.normal());
    return { kind, features, candidates, choice, logProbability: -1 };
  };
  const mixed = batchOf([decision('hold', 1, 1), decision('place', 3, 2), decision('hold', 1, 0)]);
  const lossNow = async () =>
    policyLoss(mixed, await network.score(mixed.features, mixed.rows), [1, -2, 0.5], Infinity);
  const analytic = await network.gradient(mixed.features, (await lossNow()).gradient);
  const numeric = [];
  for (const [index, value] of [...twin.parameters].entries()) {
    twin.parameters[index] = value + 0.005;
    const above = (await lossNow()).loss;
    twin.parameters[index] = value - 0.005;
    numeric.push((above - (await lossNow()).loss) / 0.01);
    twin.parameters[index] = value;
  }
  expect(Math.abs(analytic.at(-1))).toBeGreaterThan(0.01);
  expect(Array.from(analytic)).toEqual(numeric.map((derivative) => expect.closeTo(derivative, 2)));
});
