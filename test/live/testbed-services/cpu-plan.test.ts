import fc from 'fast-check';
import { parseCoreList } from '../../../collector/core-list';
import { planCpu, type CpuRequest } from '../../../live/testbed-services/cpu-plan';

const laptop: CpuRequest = {
  mode: 'auto',
  invokers: 4,
  hostCores: 8,
  canPin: true,
  canLimit: true,
};

it.each<[string, Partial<CpuRequest>, object]>([
  ['pins where cores are plenty', { hostCores: 10 }, { coreRanges: ['2-3', '4-5', '6-7', '8-9'] }],
  ['leaves the odd cores to the services', {}, { coreRanges: ['4', '5', '6', '7'] }],
  ['uses a quota on a small host', { hostCores: 2 }, { mode: 'quota', quotaCores: 0.35 }],
  ['uses a quota where it cannot pin', { canPin: false }, { mode: 'quota', quotaCores: 1.5 }],
  ['uses a quota when told to', { mode: 'quota' }, { mode: 'quota', quotaCores: 1.5 }],
  [
    "pins to the services' cores rather than give nothing",
    { hostCores: 4, canLimit: false },
    { coreRanges: ['0', '1', '2', '3'] },
  ],
  [
    'warns when it can give neither',
    { hostCores: 2, canLimit: false },
    { mode: 'shared', summary: expect.stringMatching(/^WARNING/) },
  ],
])('%s', (_, request, plan) => {
  expect(planCpu({ ...laptop, ...request })).toMatchObject(plan);
});

it.each<[Partial<CpuRequest>, string]>([
  [{ mode: 'quota', canLimit: false }, 'no quota can be set'],
  [{ mode: 'cores', canPin: false }, 'cannot pin'],
  [{ mode: 'cores', hostCores: 2 }, '4 invokers cannot share out 2 cores'],
])('refuses %j instead of giving something else', (request, message) => {
  expect(() => planCpu({ ...laptop, ...request })).toThrow(message);
});

it('never gives a core twice, or more CPU than the host has', () => {
  const size = fc.integer({ min: 1, max: 64 });
  const property = fc.property(size, size, (invokers, hostCores) => {
    const { coreRanges = [], quotaCores = 0 } = planCpu({ ...laptop, invokers, hostCores });
    const cores = coreRanges.flatMap((range) => parseCoreList(range)!);
    expect(new Set(cores).size).toBe(cores.length);
    expect(Math.max(...cores)).toBeLessThan(hostCores);
    expect(cores.length + quotaCores * invokers).toBeGreaterThan(0);
    expect(cores.length + quotaCores * invokers).toBeLessThanOrEqual(hostCores);
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
});
