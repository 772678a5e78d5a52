import { execFileSync } from 'node:child_process';
import { cpus, totalmem } from 'node:os';
import { thisMachine } from '../../collector/sources/machine';

const MEMINFO = `MemTotal:        8000 kB
MemFree:         5000 kB
MemAvailable:    6000 kB
Buffers:          100 kB
Cached:           900 kB
SwapCached:         7 kB
`;

it('reads memory from /proc/meminfo', async () => {
  expect(await { ...thisMachine, readText: () => MEMINFO }.memory()).toEqual({
    totalBytes: 8000 * 1024,
    freeBytes: 5000 * 1024,
    availableBytes: 6000 * 1024,
    buffersBytes: 100 * 1024,
    cachedBytes: 900 * 1024,
  });
});

// In a process of its own, because the library uses import(), which Jest's loader lacks.
it('asks systeminformation where there is no /proc', () => {
  const script = `
    const machine = { ...require('./collector/sources/machine.ts').thisMachine, readText() {} };
    Promise.all([machine.memory(), machine.cpu()]).then((all) => console.log(JSON.stringify(all)));`;
  const output = execFileSync(process.execPath, ['--require', 'tsx/cjs', '-e', script]);
  const [memory, cpu] = JSON.parse(output.toString());
  expect([memory.totalBytes, cpu.cores]).toEqual([totalmem(), cpus().length]);
  expect(cpu.times.cpu_user).toBeGreaterThan(0);
});
