import { evaluatePolicies } from '../../evaluation/evaluate-policies';
import { findMatch, withMemoryScaled } from '../../evaluation/matching-memory';
import { loadScenario } from '../../workloads/load-scenario';

jest.mock('../../adapters/process/notices');

const TARGET_MS = 100;

test.each([
  ['crosses below', (share) => 60 / share, expect.closeTo(0.6, 2), null],
  ['crosses above', (share) => 150 / share, expect.closeTo(1.5, 2), null],
  ['is stock itself', (share) => 100 / share, 1, null],
  ['is always ahead', () => 0, 0.25, 'at-most'],
  ['is never ahead', () => 101, 2, 'more-than'],
  ['is ahead again past a bad size', (s) => (s < 0.6 ? 1 : 80 / s), expect.closeTo(0.8, 2), null],
])('a delay that %s', async (_, delayAt, memoryShare, bound) => {
  const probe = async (share) => ({ memoryShare: share, delayMs: delayAt(share) });
  expect(await findMatch(delayAt(1), TARGET_MS, probe)).toEqual({ memoryShare, bound });
});

test('the bound is the smallest size that could be run', async () => {
  const probe = async (share) => ({ memoryShare: Math.max(share, 0.6), delayMs: 1 });
  expect(await findMatch(1, TARGET_MS, probe)).toEqual({ memoryShare: 0.6, bound: 'at-most' });
});

test('an invoker keeps room for the largest function and the stem cells', async () => {
  const scenario = await loadScenario('paper', ['platform.stemCells=[{memoryMb: 128, count: 2}]']);
  const sizesMb = [0.25, 0.5, 2].map((s) => withMemoryScaled(scenario, s).invokers[0].memoryMb);
  expect(sizesMb).toEqual([768, 1024, 4096]);
});

test('a policy that is ahead of stock over the whole run needs less memory, and no other', async () => {
  const request = { scenarios: ['service-small'], policies: ['hashing', 'hiku', 'fpc'], seed: 1 };
  const { outcomes } = await evaluatePolicies({ ...request, matchMemory: true });
  const { policies, matchingMemory } = outcomes[0].comparison;
  expect(matchingMemory.episodes).toBeLessThan(outcomes[0].run.episodes);
  expect(matchingMemory.targetDelayMs).toBe(policies[0].meanDelayMs);
  expect(matchingMemory.policies.map(({ memoryShare }) => memoryShare <= 1)).toEqual(
    policies.map(({ relativeDelayDifference }) => relativeDelayDifference <= 0),
  );
});
