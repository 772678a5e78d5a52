import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { actionSettings, defineAction } from '../../../live/replay/benchmark-actions';
import type { FunctionSpec } from '../../../workloads/workload';

const SCALE = { cores: 2, timeScale: 5, workScale: 0.1, maxThreads: 3 };
const SPEC: FunctionSpec = {
  ...{ name: 'f', memoryMb: 256, threads: 1, variation: 0 },
  ...{ runMs: 100, createMs: 500, initMs: 300 },
};

/** Loads the action as OpenWhisk's runtime does, and runs it twice, with timers that only record. */
async function runAction(spec: FunctionSpec) {
  const { code } = await defineAction(spec, SCALE);
  const host = `
    const sleepsMs = [];
    const recordTimer = (wake, ms) => { sleepsMs.push(ms); wake(); };
    const before = process.cpuUsage();
    const action = {};
    new Function('require', 'exports', 'setTimeout', ${JSON.stringify(code)})(
      require, action, recordTimer);
    const init = process.cpuUsage(before);
    (async () => {
      const runs = [await action.main({}), await action.main({ factor: 3 })];
      const initCpuMs = (init.user + init.system) / 1000;
      console.log(JSON.stringify({ initCpuMs, runCpuMs: runs.map((run) => run.cpuMs), sleepsMs }));
      process.exit();
    })();`;
  const { stdout } = await promisify(execFile)(process.execPath, ['-e', host], { timeout: 30_000 });
  return JSON.parse(stdout) as { initCpuMs: number; runCpuMs: number[]; sleepsMs: number[] };
}

test.each([1, 8])(
  'a function of %d threads does all its work and never sleeps',
  async (threads) => {
    const { initCpuMs, runCpuMs, sleepsMs } = await runAction({ ...SPEC, threads });
    expect(initCpuMs).toBeGreaterThanOrEqual(30);
    expect(runCpuMs[0]).toBeGreaterThanOrEqual(10 * threads);
    expect(runCpuMs[1]).toBeGreaterThanOrEqual(30 * threads);
    expect(sleepsMs).toEqual([]);
  },
);

test('a function of no threads sleeps for its whole, unscaled run time', async () => {
  expect((await runAction({ ...SPEC, threads: 0 })).sleepsMs).toEqual([100, 300]);
});

test.each([
  [0, { runCpuMs: 0, sleepMs: 100, threads: 1 }],
  [0.5, { runCpuMs: 5, sleepMs: 50, threads: 1 }],
  [2, { runCpuMs: 20, sleepMs: 0, threads: 2 }],
  [8, { runCpuMs: 80, sleepMs: 0, threads: 3 }],
])('%d threads become %j', (threads, expected) => {
  expect(actionSettings({ ...SPEC, threads }, SCALE)).toEqual({ initCpuMs: 30, ...expected });
});

test("the limits are the function's memory and a time that OpenWhisk allows", async () => {
  expect(await defineAction(SPEC, SCALE)).toMatchObject({
    ...{ kind: 'nodejs:default', memoryMb: 256, timeoutMs: 60_000, logsMb: 0 },
  });
  expect((await defineAction({ ...SPEC, runMs: 3_600_000 }, SCALE)).timeoutMs).toBe(300_000);
});
