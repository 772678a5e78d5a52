import { Finds } from '../../../training/rounds/finds';

const SETTINGS = { intervalSteps: 5, workloads: 4, tolerance: 0.03, replaysPerRound: 2 };

test('the workloads that a hunt finds are replayed in turn, and no others', async () => {
  const finds = new Finds(SETTINGS);
  let hunted;
  const contest = async (workloads) => ((hunted = workloads), [1.5, 1.02, 1.04, 2]);
  expect(await finds.huntAfter(4, contest)).toBeUndefined();
  expect(finds.nextReplays()).toEqual([]);
  expect(await finds.huntAfter(5, contest)).toBe(0.75);
  const [a, , b, c] = hunted;
  expect([finds.nextReplays(), finds.nextReplays()]).toEqual([
    [c, b],
    [a, c],
  ]);
});

test('each hunt plays new workloads, and its finds push out the oldest', async () => {
  const finds = new Finds(SETTINGS);
  const hunted = [];
  for (let steps = 5; steps <= 50; steps += 5) {
    await finds.huntAfter(steps, async (workloads) => (hunted.push(...workloads), [2, 2, 2, 2]));
  }
  expect(new Set(hunted).size).toBe(40);
  expect(finds.workloads).toEqual(hunted.slice(-24).reverse());
});
