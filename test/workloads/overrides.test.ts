import { loadScenario } from '../../workloads/load-scenario';

test('overrides change fields, items and fields that the file leaves to their defaults', async () => {
  const scenario = await loadScenario('mixed-hardware', [
    'invokers.*.memoryMb=4096',
    'invokers.1.cores=3',
    'platform.fpc.pullMs=7',
    'platform.stemCells=[{memoryMb: 256, count: 2}]',
    'platform.stemCells.0.count=1',
  ]);
  expect(new Set(scenario.invokers.map(({ memoryMb }) => memoryMb))).toEqual(new Set([4096]));
  expect(scenario.invokers.map(({ cores }) => cores === 3).indexOf(true)).toBe(1);
  expect(scenario.platform.fpc.pullMs).toBe(7);
  expect(scenario.platform.stemCells).toEqual([{ memoryMb: 256, count: 1 }]);
});

test.each([
  [
    'platform.idleMs=1',
    /platform.idleMs=1: platform has no field "idleMs"; it has .*idleTimeoutMs/,
  ],
  ['invokers.1.cores=1', /invokers is a list; use \* or 0 to 0/],
  ['invokers.cores=1', /invokers is a list/],
  ['platform.stemCells.*.count=1', /lists no platform.stemCells/],
  ['name.first=1', /name has no field "first"/],
  ['warmUpMs', /PATH=VALUE/],
  ['warmUpMs=', /PATH=VALUE/],
  ['warmUpMs=[', /not valid YAML/],
  ['warmUpMs=soon', /paper with warmUpMs=soon: warmUpMs: .*expected number/],
  ['__proto__.polluted=1', /no field "__proto__"/],
  ['constructor.prototype.polluted=1', /no field "constructor"/],
  ['functions.0.hardware.__proto__.runMs=1', /no field "__proto__"/],
])('%s is refused', async (override, message) => {
  await expect(loadScenario('paper', [override])).rejects.toThrow(message);
});
