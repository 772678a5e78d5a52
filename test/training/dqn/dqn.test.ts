import { Random } from '../../../lib/random';
import { QLearner } from '../../../training/dqn/q-learner';
import { rewardOf } from '../../../training/dqn/reward';
import { DARLY_PRESET } from '../../../training/presets';

test.each([
  [900, 4 / 2 + 12 / 3 + 3 * 0.9],
  [1500, -4 - 1.5],
  [9000, -6],
])('equation 3 gives a run of %i ms its reward', (lastMs, reward) => {
  const situation = {
    moves: [{ plan: [[0], [0, 3]] }],
    lastTargetMs: 1000,
    invokers: 4,
    replicas: 12,
  };
  expect(rewardOf({ ...situation, lastMs })).toBeCloseTo(reward);
});

test('it learns to pay now for a larger reward later', async () => {
  // Rows: take 0.1 and stay poor; pay 0.3 and be rich; collect 1 and be poor again.
  const [take, pay, collect] = [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ];
  const rows = (...moves) => new Float32Array(moves.flat());
  const transitions = [
    { chosen: rows(take), reward: 0.1, next: rows(take, pay) },
    { chosen: rows(pay), reward: -0.3, next: rows(collect) },
    { chosen: rows(collect), reward: 1, next: rows(take, pay) },
  ];
  const preferenceAt = async (discount) => {
    const learner = await QLearner.create(
      3,
      { ...DARLY_PRESET, hiddenUnits: [16], discount },
      new Random(1),
    );
    for (let step = 0; step < 3000; step++) await learner.learn(transitions[step % 3]);
    const [ofTaking, ofPaying] = await learner.online.score(rows(take, pay), 2);
    return ofPaying - ofTaking;
  };
  expect(await preferenceAt(0.99)).toBeGreaterThan(0.1);
  expect(await preferenceAt(0)).toBeCloseTo(-0.4, 1);
});
