import { AdamW } from '../../../training/network/adam-w';

test('takes two hand-worked steps, with the decay apart from the gradient', () => {
  const parameters = Float32Array.of(1, 1);
  const optimiser = new AdamW(parameters, { learningRate: 0.1, weightDecay: 0.5 });
  optimiser.step(Float32Array.of(2, 0));
  expect(Array.from(parameters)).toEqual([0.85, 0.95].map((value) => expect.closeTo(value, 6)));
  // The moments are now (0.18 - 0.2) / 0.19 and 4.
  optimiser.step(Float32Array.of(-2, 0));
  expect(parameters[0]).toBeCloseTo(0.85 * 0.95 + (0.1 * 0.02) / 0.19 / 2, 6);
});
