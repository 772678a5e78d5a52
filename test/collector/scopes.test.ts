import { FakeMachine, MB, startSampling } from './fake-machine';

const ROOT = '/sys/fs/cgroup';
/** What a steady count of 1 adds to a one-minute average that starts at 0, in one minute. */
const ONE_MINUTE_GAIN = 1 - 1 / Math.E;

interface GroupState {
  userMs?: number;
  kernelMs?: number;
  quotaCores?: number;
  cpuset?: string;
  usedMb?: number;
  limitMb?: number;
  stalledMs?: number;
  threads?: number[];
}

function version2(path: string, state: GroupState): Record<string, string | number> {
  const { userMs = 0, kernelMs = 0, quotaCores, usedMb = 0, limitMb, stalledMs = 0 } = state;
  return {
    '/cgroup.controllers': 'cpu memory',
    [`${path}/cpu.stat`]: `user_usec ${userMs * 1000}\nsystem_usec ${kernelMs * 1000}`,
    [`${path}/cpu.max`]: `${quotaCores ? quotaCores * 100_000 : 'max'} 100000`,
    [`${path}/cpuset.cpus.effective`]: state.cpuset ?? '0-3',
    [`${path}/cpu.pressure`]: `some avg10=0.00 total=${stalledMs * 1000}`,
    [`${path}/cgroup.threads`]: state.threads?.join('\n') ?? '',
    [`${path}/memory.current`]: usedMb * MB,
    [`${path}/memory.max`]: limitMb ? limitMb * MB : 'max',
    [`${path}/memory.stat`]: `anon 5\nfile_mapped 6\nfile ${20 * MB}`,
  };
}

function version1(path: string, state: GroupState): Record<string, string | number> {
  const { userMs = 0, kernelMs = 0, quotaCores, usedMb = 0, limitMb, stalledMs = 0 } = state;
  const limit = limitMb ? limitMb * MB : '9223372036854771712';
  return {
    '/cpuacct/cpuacct.usage': 1,
    [`/cpuacct${path}/cpuacct.stat`]: `user ${userMs / 10}\nsystem ${kernelMs / 10}`,
    [`/cpuacct${path}/cpuacct.usage`]: (userMs + kernelMs) * 1e6,
    [`/cpuacct${path}/tasks`]: state.threads?.join('\n') ?? '',
    [`/cpu${path}/cpu.cfs_quota_us`]: quotaCores ? quotaCores * 100_000 : -1,
    [`/cpu${path}/cpu.cfs_period_us`]: 100_000,
    [`/cpuset${path}/cpuset.effective_cpus`]: state.cpuset ?? '0-3',
    [`/unified${path}/cpu.pressure`]: `some avg10=0.00 total=${stalledMs * 1000}`,
    [`/memory${path}/memory.usage_in_bytes`]: usedMb * MB,
    [`/memory${path}/memory.stat`]: `hierarchical_memory_limit ${limit}\ntotal_cache ${20 * MB}`,
  };
}

describe.each([
  [1, version1],
  [2, version2],
])('a version %i cgroup', (_, filesOf) => {
  const variables = { WHISKRANK_CGROUP: 'whisk/invoker0' };
  let machine: FakeMachine;
  const setGroup = (state: GroupState, path = '/whisk/invoker0') =>
    machine.write(filesOf(path, state), ROOT);

  beforeEach(() => {
    machine = new FakeMachine();
  });

  it('looks like a small machine whose CPU times fill its quota', async () => {
    setGroup({ quotaCores: 0.5, userMs: 9000 });
    const next = await startSampling(machine, variables);
    setGroup({ quotaCores: 0.5, userMs: 9200, kernelMs: 50, stalledMs: 600 });
    machine.setCoreTicks({ 0: [100, 0, 0, 0, 0, 0, 0, 16], 1: [100], 2: [100], 3: [100] });
    expect(await next()).toMatchObject({
      cores: 0.5,
      cpuPressure: 0.6,
      metrics: { cpu_user: 200, cpu_kernel: 50, cpu_steal: 20, cpu_idle: 230 },
    });
  });

  it.each<[string, GroupState, GroupState, Record<string, string>, number]>([
    ['the host, with no limit', {}, {}, {}, 4],
    ['the host, under a larger quota', { quotaCores: 16 }, {}, {}, 4],
    ['its cpuset', { cpuset: '1,3' }, {}, {}, 2],
    ["its parent's tighter quota", { quotaCores: 3 }, { quotaCores: 1.5 }, {}, 1.5],
    ['WHISKRANK_CORES', {}, {}, { WHISKRANK_CORES: '2' }, 1],
  ])('takes its cores from %s', async (_, own, parent, more, cores) => {
    setGroup(own);
    setGroup(parent, '/whisk');
    const next = await startSampling(machine, { ...variables, ...more });
    expect((await next()).cores).toBe(cores);
  });

  it.each<[string, GroupState, string, number, number]>([
    ['its limit', { limitMb: 2048, usedMb: 48 }, '', 2048, 2000],
    ['the stated size', { usedMb: 24 }, '1024', 1024, 1000],
    ['nothing below zero', { usedMb: 2000 }, '1024', 1024, 0],
    ['what the host has left', { usedMb: 10 }, '', 8000, 6000],
  ])('measures free memory by %s', async (_, state, stated, totalMb, freeMb) => {
    setGroup(state);
    const next = await startSampling(machine, { ...variables, WHISKRANK_CGROUP_MEMORY_MB: stated });
    expect(await next()).toMatchObject({
      memoryTotalBytes: totalMb * MB,
      metrics: { memory_free: freeMb * MB, memory_cached: 20 * MB, memory_buffers: 0 },
    });
  });

  it.each([
    ['its own cores as stolen', {}, { cpu_user: 200, cpu_steal: 700, cpu_idle: 100 }],
    [
      'cores that it has a quota of as nothing',
      { quotaCores: 0.5 },
      { cpu_steal: 0, cpu_idle: 300 },
    ],
  ])("counts a neighbour's use of %s", async (_, state, metrics) => {
    setGroup(state);
    const next = await startSampling(machine, { ...variables, WHISKRANK_CORES: '2' });
    setGroup({ ...state, userMs: 200 });
    machine.setCoreTicks({ 2: [90, 0, 0, 10] });
    expect((await next()).metrics).toMatchObject(metrics);
  });

  it("averages its own containers' runnable threads, and decays when they rest", async () => {
    ['R', 'R', 'D', 'S', 'R'].forEach((state, index) =>
      machine.addProcess(10 + index, [{ state }]),
    );
    setGroup({});
    const next = await startSampling(machine, variables);
    setGroup({ userMs: 500 });
    setGroup({ userMs: 300, threads: [10, 11] }, '/whisk/invoker0/a');
    setGroup({ userMs: 200, threads: [12, 13, 99] }, '/whisk/invoker0/b');
    setGroup({ userMs: 200, threads: [14] }, '/whisk/invoker1/c');
    expect((await next(60_000)).metrics.cpu_load_avg).toBeCloseTo(3 * ONE_MINUTE_GAIN);
    expect((await next(60_000)).metrics.cpu_load_avg).toBeCloseTo((3 * ONE_MINUTE_GAIN) / Math.E);
  });

  it('counts many threads less often, and keeps the last count in between', async () => {
    const threads = Array.from({ length: 199 }, (_, index) => 10 + index);
    for (const id of threads) machine.addProcess(id, [{ state: 'R' }]);
    setGroup({ threads });
    const next = await startSampling(machine, variables);
    setGroup({ userMs: 500, threads: [] });
    const kept = (await next(2000)).metrics.cpu_load_avg;
    expect(kept).toBeCloseTo(199 * (1 - Math.exp(-2 / 60)));
    expect((await next(1000)).metrics.cpu_load_avg).toBeLessThan(kept);
  });

  it('has no load average while it works but its threads are hidden', async () => {
    setGroup({ threads: [0] });
    const next = await startSampling(machine, variables);
    setGroup({ userMs: 500, threads: [0] });
    expect((await next()).missing).toContain('cpu_load_avg');
  });

  it('is missing before it exists and after it vanishes, and measured between', async () => {
    const ownMetrics = ['cpu_user', 'cpu_idle', 'cpu_load_avg', 'memory_free'];
    setGroup({}, '/other');
    machine.addProcess(10, [{ state: 'S' }]);
    const next = await startSampling(machine, variables);
    expect((await next()).missing).toEqual(expect.arrayContaining(ownMetrics));

    setGroup({ userMs: 7000, threads: [10] });
    expect((await next()).missing).toContain('cpu_user');
    setGroup({ userMs: 7100, threads: [10] });
    const present = await next();
    expect(present.metrics.cpu_user).toBe(100);
    for (const name of ownMetrics) expect(present.missing).not.toContain(name);

    machine.remove(ROOT);
    expect((await next()).missing).toEqual(expect.arrayContaining(ownMetrics));
  });
});

describe('a list of cores', () => {
  const variables = { WHISKRANK_CORES: '1,3' };

  it('sums those cores alone, by number, even when another goes off line', async () => {
    const machine = new FakeMachine();
    const next = await startSampling(machine, variables);
    machine.setCoreTicks({ 1: [10, 0, 5, 85], 2: [100], 3: [20, 0, 0, 80] });
    expect(await next()).toMatchObject({
      cores: 2,
      cpuPressure: null,
      metrics: { cpu_user: 300, cpu_kernel: 50, cpu_idle: 1650, memory_free: 5000 * MB },
    });
  });

  it('averages the runnable threads on those cores', async () => {
    const machine = new FakeMachine().write({ '/proc/loadavg': '9.0 9.0 9.0 3/5 77' });
    const next = await startSampling(machine, variables);
    const threads = [
      { state: 'S', core: 1 },
      { state: 'R', core: 1 },
      { state: 'R', core: 2 },
      { state: 'R', core: 3 },
    ];
    machine.addProcess(5_000_000, threads, 40);
    expect((await next(60_000)).metrics.cpu_load_avg).toBeCloseTo(2 * ONE_MINUTE_GAIN);
  });

  it("has no load average when the host's threads are hidden", async () => {
    const machine = new FakeMachine().write({ '/proc/loadavg': '9.0 9.0 9.0 3/500 77' });
    machine.addProcess(5_000_000, [{ state: 'R', core: 1 }]);
    const next = await startSampling(machine, variables);
    expect((await next()).missing).toContain('cpu_load_avg');
  });
});

it.each([
  [{ WHISKRANK_CORES: '3-1' }, 'WHISKRANK_CORES: expected a list of cores'],
  [{ WHISKRANK_CORES: '2-5' }, 'core 4 is not among the 4'],
  [{ WHISKRANK_CGROUP: 'a/../../b' }, 'WHISKRANK_CGROUP: expected a path without'],
  [{ WHISKRANK_CGROUP: 'a' }, 'no cgroup hierarchy is mounted at /sys/fs/cgroup'],
  [{ WHISKRANK_CGROUP_MEMORY_MB: '512' }, 'needs WHISKRANK_CGROUP'],
  [{ WHISKRANK_SAMPLE_INTERVAL_MS: '10' }, 'WHISKRANK_SAMPLE_INTERVAL_MS'],
  [{ WHISKRANK_INVOKER_ID: 'invoker1' }, 'WHISKRANK_INVOKER_ID'],
])('refuses %j', async (variables, message) => {
  await expect(startSampling(new FakeMachine(), variables)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(message),
  });
});
