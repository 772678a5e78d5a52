import fc from 'fast-check';
import { VERSION } from '../../adapters/process/version';
import { hostSampleSchema } from '../../core/protocol/host-sample';
import { FakeMachine, MB, startSampling } from './fake-machine';

function diskLines(disks: Record<string, number>): string {
  return Object.entries(disks)
    .map(([name, n]) => `  8  0 ${name} ${[1, 2, 3, 4, 5, 6, 7, 8].map((k) => k * n).join(' ')} 0`)
    .join('\n');
}

function interfaceLines(interfaces: Record<string, number>): string {
  const lines = Object.entries(interfaces).map(
    ([name, n]) => `  ${name}:${n} 1 0 0 0 0 0 0 ${2 * n} 1 0 0 0 0 0 0`,
  );
  return ['Inter-|   Receive  |  Transmit', ' face |bytes packets|bytes', ...lines].join('\n');
}

describe('a sample of the whole host', () => {
  it('holds the 21 metrics as increases over the interval', async () => {
    const machine = new FakeMachine().write({
      '/proc/diskstats': diskLines({ sda: 100 }),
      '/proc/1/net/dev': interfaceLines({ eth0: 5000 }),
      '/proc/pressure/cpu': 'some avg10=0.00 total=1000000\nfull avg10=0.00 total=7',
      '/proc/pressure/io': 'some avg10=0.00 total=0',
    });
    const next = await startSampling(machine);
    const busy = [150, 1, 40, 190, 10, 2, 2, 4];
    machine.setCoreTicks({ 0: busy, 1: [0, 0, 0, 400, 0, 0, 1], 2: [], 3: [] }, 450);
    machine.write({
      '/proc/diskstats': diskLines({ sda: 110 }),
      '/proc/1/net/dev': interfaceLines({ eth0: 5300 }),
      '/proc/pressure/cpu': 'some avg10=0.00 total=1500000\nfull avg10=0.00 total=7',
      '/proc/pressure/io': 'some avg10=0.00 total=200000',
    });
    expect(await next(2000)).toEqual({
      v: 1,
      type: 'sample',
      invoker: 3,
      intervalMs: 2000,
      cores: 4,
      memoryTotalBytes: 8000 * MB,
      cpuPressure: 0.25,
      interference: {
        memoryPressure: null,
        ioPressure: 0.1,
        instructionsPerCycle: null,
        cacheMissesPerSecond: null,
      },
      missing: [],
      version: VERSION,
      metrics: {
        cpu_user: 1500,
        cpu_nice: 10,
        cpu_kernel: 400,
        cpu_idle: 5900,
        cpu_iowait: 100,
        cpu_irq: 20,
        cpu_steal: 40,
        cpu_softirq: 30,
        cpu_ctx_switches: 450,
        cpu_load_avg: 7.5,
        memory_free: 5000 * MB,
        memory_buffers: 100 * MB,
        memory_cached: 900 * MB,
        disk_read: 10,
        disk_read_merged: 20,
        disk_read_time: 40,
        disk_write: 50,
        disk_write_merged: 60,
        disk_write_time: 80,
        net_byte_recv: 300,
        net_byte_sent: 600,
      },
    });
  });

  it('counts traffic once, leaving out partitions and virtual devices', async () => {
    const disks = ['sda', 'sda1', 'nvme0n1', 'nvme0n1p2', 'nvme0n10', 'dm-0', 'loop3', 'md0'];
    const interfaces = ['eth0', 'eth0.7', 'lo', 'docker0', 'veth12ab', 'br-9f', 'bond0', 'wlan0'];
    const filesAt = (n: number) => ({
      '/proc/diskstats': diskLines(Object.fromEntries(disks.map((name) => [name, n]))),
      '/proc/net/dev': interfaceLines(Object.fromEntries(interfaces.map((name) => [name, n]))),
    });
    const machine = new FakeMachine().write(filesAt(0));
    const next = await startSampling(machine);
    machine.write(filesAt(1));
    expect((await next()).metrics).toMatchObject({ disk_read: 3, net_byte_recv: 2 });
  });

  it.each([
    ['plugged in with a history', { sda: 15, sdb: 9000, sdc: 9000 }],
    ['removed', { sda: 15 }],
    ['reset', { sda: 15, sdb: 2 }],
  ])("keeps the other disks' increase when one is %s", async (_, disks) => {
    const machine = new FakeMachine().write({
      '/proc/diskstats': diskLines({ sda: 10, sdb: 9000 }),
    });
    const next = await startSampling(machine);
    machine.write({ '/proc/diskstats': diskLines(disks) });
    const sample = await next();
    expect(sample.metrics.disk_read).toBe(5);
    expect(sample.missing).not.toContain('disk_read');
  });

  it("does not take a new core's whole history for one interval", async () => {
    const machine = new FakeMachine();
    const next = await startSampling(machine);
    machine.setCoreTicks({ 0: [30], 1: [], 2: [], 3: [], 4: [800_000] });
    expect(await next()).toMatchObject({ cores: 5, metrics: { cpu_user: 300 } });
  });

  it("takes the library's CPU times where there is no /proc", async () => {
    const machine = new FakeMachine();
    machine.remove('/proc');
    const next = await startSampling(machine);
    machine.cores = 8;
    machine.cpuTimes = { cpu_user: 300 };
    expect(await next()).toMatchObject({ cores: 8, metrics: { cpu_user: 300 } });
  });

  it('names the metrics of a source that is away, until it has a baseline again', async () => {
    const machine = new FakeMachine().write({ '/proc/net/dev': interfaceLines({ eth0: 1 }) });
    const next = await startSampling(machine);
    machine.remove('/proc/net/dev');
    const away = await next();
    expect(away.missing).toEqual(expect.arrayContaining(['net_byte_recv', 'net_byte_sent']));
    expect(away).toMatchObject({ cpuPressure: null, metrics: { net_byte_recv: 0 } });

    machine.write({ '/proc/net/dev': interfaceLines({ eth0: 500 }) });
    expect((await next()).missing).toContain('net_byte_recv');
    machine.write({ '/proc/net/dev': interfaceLines({ eth0: 507 }) });
    const back = await next();
    expect(back.missing).not.toContain('net_byte_recv');
    expect(back.metrics.net_byte_recv).toBe(7);
  });
});

describe('whatever the kernel files hold', () => {
  const count = fc.oneof(fc.nat(5), fc.maxSafeNat());
  const devices = (...names: string[]) => fc.dictionary(fc.constantFrom(...names), count);
  const row = fc.array(count, { maxLength: 10 }).map((counts) => counts.join(' '));
  const keyed = (...keys: string[]) =>
    fc.tuple(...keys.map((key) => count.map((n) => `${key} ${n}`))).map((all) => all.join('\n'));
  const wellFormed: Record<string, fc.Arbitrary<string>> = {
    '/proc/stat': fc.tuple(row, row, count).map(([a, b, n]) => `cpu0 ${a}\ncpu1 ${b}\nctxt ${n}`),
    '/proc/diskstats': devices('sda', 'sda1', 'sdb').map(diskLines),
    '/proc/net/dev': devices('eth0', 'eth1').map(interfaceLines),
    '/proc/pressure/cpu': count.map((n) => `some total=${n}`),
    '/proc/loadavg': count.map((n) => `0 0 0 1/${n} 9`),
    '/v2/g/cpu.stat': keyed('user_usec', 'system_usec'),
    '/v2/g/cpu.max': row,
    '/v2/g/cpu.pressure': count.map((n) => `some total=${n}`),
    '/v2/g/cgroup.threads': row,
    '/v2/g/cpuset.cpus.effective': fc.constantFrom('', '0-1', '3-1'),
    '/v2/g/memory.current': count.map(String),
    '/v2/g/memory.max': count.map(String),
    '/v2/g/memory.stat': keyed('file'),
    '/v1/cpuacct/g/cpuacct.stat': keyed('user', 'system'),
    '/v1/cpuacct/g/cpuacct.usage': count.map(String),
    '/v1/cpu/g/cpu.cfs_quota_us': count.map(String),
    '/v1/cpu/g/cpu.cfs_period_us': count.map(String),
    '/v1/memory/g/memory.usage_in_bytes': count.map(String),
    '/v1/memory/g/memory.stat': keyed('total_cache', 'hierarchical_memory_limit'),
  };
  const files = fc.record(
    Object.fromEntries(
      Object.entries(wellFormed).map(([path, text]) => [
        path,
        fc.oneof({ arbitrary: text, weight: 6 }, { arbitrary: fc.string(), weight: 1 }),
      ]),
    ),
    { requiredKeys: [] },
  );
  const step = fc.record({ files, cpuUserMs: fc.double(), elapsedMs: fc.nat(5000) });

  it.each([
    ['the host', {}],
    ['some cores', { WHISKRANK_CORES: '1' }],
    ['a version 1 group', { WHISKRANK_CGROUP: 'g', WHISKRANK_CGROUP_ROOT: '/v1' }],
    ['a version 2 group', { WHISKRANK_CGROUP: 'g', WHISKRANK_CGROUP_ROOT: '/v2' }],
  ])('a sample of %s is valid, and what is missing is 0', async (_, variables) => {
    const property = fc.asyncProperty(fc.array(step, { minLength: 2 }), async (steps) => {
      const machine = new FakeMachine();
      machine.write({ '/v1/cpuacct/cpuacct.usage': 1, '/v2/cgroup.controllers': 'cpu' });
      const next = await startSampling(machine, variables);
      for (const { files, cpuUserMs, elapsedMs } of steps) {
        machine.files.clear();
        machine.write(files as Record<string, string>).cpuTimes = { cpu_user: cpuUserMs };
        const sample = hostSampleSchema.parse(JSON.parse(JSON.stringify(await next(elapsedMs))));
        for (const name of sample.missing) expect(sample.metrics[name]).toBe(0);
        if (!('/proc/diskstats' in files)) expect(sample.missing).toContain('disk_write');
      }
    });
    await fc.assert(property, { seed: 21, numRuns: 100 });
  });
});
