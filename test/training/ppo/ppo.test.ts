import { Ppo } from '../../../training/ppo/ppo';

const SETTINGS = { epochs: 3, clip: 0.2, learningRate: 0.1, weightDecay: 0 };

function aPart(derivative, overrides = {}) {
  const gradient = Float32Array.of(derivative);
  return { gradient, loss: 0, entropy: 0, divergence: 0.1, clippedShare: 0, ...overrides };
}

/** Two minibatches an epoch, each with the same parts. */
function experienceOf(parts, overrides = {}) {
  return { minibatches: () => [0, 1], policyGradients: async () => parts, ...overrides };
}

// Under a constant gradient, each of Adam's steps is as long as the learning rate.
test.each([
  ['every minibatch of every epoch is a step', {}, {}, -0.6],
  ['a divergence past the target ends the update', { targetDivergence: 0.05 }, {}, -0.2],
  ['a divergence within the target does not', { targetDivergence: 0.2 }, {}, -0.6],
  ['unfit experience gets one epoch', {}, { isUnfit: () => true }, -0.2],
  ['the learning rate falls with the updates made', { halvingUpdates: 10 }, {}, -0.3],
  ['an empty minibatch is no step', {}, { policyGradients: async () => [] }, 0],
])('%s', async (_, settings, overrides, expected) => {
  const weights = new Float32Array(1);
  await new Ppo({ ...SETTINGS, ...settings }, weights).update(
    experienceOf([aPart(1)], overrides),
    10,
  );
  expect(weights[0]).toBeCloseTo(expected, 5);
});

test('parts count alike in the step, and by their weights in the diagnostics', async () => {
  const weights = new Float32Array(1);
  const parts = [aPart(-1, { loss: 4, weight: 3 }), aPart(2, { loss: 8 })];
  const { policyLoss, valueLoss } = await new Ppo(SETTINGS, weights).update(experienceOf(parts));
  expect(weights[0]).toBeCloseTo(-0.6, 5);
  expect([policyLoss, valueLoss]).toEqual([5, undefined]);
});

test('a critic takes a step with each of the actor, down its own gradient', async () => {
  const critic = new Float32Array(1);
  const valueGradient = async () => ({ loss: 7, gradient: Float32Array.of(-1) });
  const ppo = new Ppo(SETTINGS, new Float32Array(1), critic);
  const { valueLoss } = await ppo.update(experienceOf([aPart(1)], { valueGradient }));
  expect([critic[0], valueLoss]).toEqual([expect.closeTo(0.6, 5), 7]);
});
