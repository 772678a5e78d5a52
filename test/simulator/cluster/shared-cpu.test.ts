import { EventQueue } from '../../../simulator/engine/event-queue';
import { SharedCpu } from '../../../simulator/cluster/shared-cpu';

/** Each task is [core-ms, threads, shares, start]. */
test.each([
  ['one thread uses one core', 4, [[100, 1, 1, 0]], [100]],
  ['more threads than cores use the cores', 2, [[800, 8, 1, 0]], [400]],
  ['a fraction of a core', 0.25, [[100, 1, 1, 0]], [400]],
  [
    'shares divide the cores, then pass on',
    3,
    [
      [200, 8, 2, 0],
      [400, 8, 1, 0],
    ],
    [100, 200],
  ],
  [
    'what a capped task leaves goes to the other',
    4,
    [
      [300, 8, 1, 0],
      [200, 1, 9, 0],
    ],
    [100, 200],
  ],
  [
    'a newcomer slows the first',
    1,
    [
      [100, 1, 1, 0],
      [100, 1, 1, 50],
    ],
    [150, 200],
  ],
])('%s', async (_, cores, tasks, expectedMs) => {
  const queue = new EventQueue();
  const cpu = new SharedCpu(queue, cores);
  const doneMs = [];
  tasks.forEach(([coreMs, threads, shares, startMs], index) => {
    const work = { coreMs, threads, shares, mode: 'user' };
    queue.at(startMs, () => cpu.run(work, () => (doneMs[index] = queue.nowMs)));
  });
  await queue.run();
  expect(doneMs).toEqual(expectedMs.map((ms) => expect.closeTo(ms)));
  expect(cpu.counters().userMs).toBeCloseTo(tasks.reduce((total, [coreMs]) => total + coreMs, 0));
});
