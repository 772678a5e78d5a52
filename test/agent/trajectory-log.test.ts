import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { createLogger } from '../../adapters/process/logger';
import { ReasonCounts } from '../../adapters/process/reason-counts';
import { TrajectoryLog } from '../../agent/trajectory-log';
import { resolvePolicy } from '../../adapters/policies/resolve-policy';
import { scratchFolder } from '../support/cli';
import { anAction, ScriptedCluster, someInvokers } from '../support/cluster';
import { eventually } from '../../benchmarks/support/eventually';

const scratch = scratchFolder();
const newCounts = () => new ReasonCounts(createLogger('test', 'silent'), '');
const logsIn = (folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => join(folder, name));

function settledCall(actionName) {
  const cluster = new ScriptedCluster();
  const call = cluster.place(1, anAction(actionName), { fallback: 'timeout' });
  cluster.complete(call);
  cluster.report(call, { initMs: 5, runMs: 7 });
  return cluster.settled[0];
}

test("records a network's exact inputs, and how a call ended", async () => {
  const folder = join(scratch, 'records');
  const log = new TrajectoryLog(folder, 16, newCounts());
  const policy = await resolvePolicy('faasrank');
  const command = await new ScriptedCluster(someInvokers(2), policy.create()).ask();
  log.onDecision(command, policy);
  log.onSettled(settledCall('guest/hello'));
  await log.close();

  const lines = readFileSync(logsIn(folder)[0], 'utf8').trimEnd().split('\n');
  const [decision, outcome] = lines.map((line) => JSON.parse(line));
  expect(decision).toMatchObject({ v: 1, model: policy.model.sha256, candidates: [0, 1] });
  const bytes = Uint8Array.from(Buffer.from(decision.features, 'base64'));
  expect(new Float32Array(bytes.buffer)).toEqual(command.scoring.features);
  expect(outcome).toMatchObject({ v: 1, invoker: 1, fallback: 'timeout', timing: { runMs: 7 } });
});

test('keeps the folder near its cap over several runs, and deletes only its own files', async () => {
  const folder = join(scratch, 'capped');
  const call = settledCall('x'.repeat(2 ** 18));
  for (let run = 0; run < 8; run++) {
    const log = new TrajectoryLog(folder, 16, newCounts());
    if (run === 0) writeFileSync(join(folder, 'notes.txt'), 'mine');
    for (let record = 0; record < 18; record++) {
      log.onSettled(call);
      await yieldToEventLoop();
    }
    await log.close();
  }
  const totalMb = logsIn(folder).reduce((total, path) => total + statSync(path).size, 0) / 2 ** 20;
  expect(totalMb).toBeGreaterThan(12);
  expect(totalMb).toBeLessThan(18);
  expect(readFileSync(join(folder, 'notes.txt'), 'utf8')).toBe('mine');
});

test('drops and counts records that the disk cannot keep up with', async () => {
  const dropped = newCounts();
  const log = new TrajectoryLog(join(scratch, 'backlog'), 1024, dropped);
  const call = settledCall('x'.repeat(2 ** 20));
  for (let record = 0; record < 20; record++) log.onSettled(call);
  await log.close();
  expect(dropped.toJSON()).toEqual({ 'trajectory-backlog': 4 });
});

const actionsIn = (folder) =>
  logsIn(folder)
    .sort()
    .flatMap((path) => readFileSync(path, 'utf8').trimEnd().split('\n'))
    .map((line) => JSON.stringify(JSON.parse(line)).match(/guest\/(\w+)/)[1]);

test.each([
  ['folder', (folder) => rmSync(folder, { recursive: true })],
  ['file', (folder) => rmSync(logsIn(folder)[0])],
])('loses no later record when its %s is removed', async (name, remove) => {
  const folder = join(scratch, `removed-${name}`);
  const dropped = newCounts();
  const log = new TrajectoryLog(folder, 16, dropped);
  log.onSettled(settledCall('guest/before'));
  await eventually(() => expect(actionsIn(folder)).toEqual(['before']));
  remove(folder);
  log.onSettled(settledCall('guest/after'));
  await log.close();
  expect(actionsIn(folder)).toEqual(['after']);
  expect(dropped.toJSON()).toEqual({});
});

test('a full disk costs counted records, and gains no empty file and no half line', async () => {
  const folder = join(scratch, 'full');
  const dropped = newCounts();
  const log = new TrajectoryLog(folder, 16, dropped);
  const handle = await open(__filename);
  await handle.close();
  const appendFile = jest.spyOn(Object.getPrototypeOf(handle), 'appendFile');
  const writev = jest.spyOn(Object.getPrototypeOf(handle), 'writev');
  async function loseThree(totalLost) {
    writev.mockImplementationOnce(function ([lines]) {
      return this.write(lines.subarray(0, 10));
    });
    appendFile.mockRejectedValueOnce(new Error('ENOSPC'));
    for (let record = 0; record < 3; record++) log.onSettled(settledCall('guest/lost'));
    await eventually(() =>
      expect(dropped.toJSON()).toEqual({ 'trajectory-write-failed': totalLost }),
    );
  }

  await loseThree(3);
  expect(readdirSync(folder)).toEqual([]);
  log.onSettled(settledCall('guest/first'));
  await eventually(() => expect(actionsIn(folder)).toEqual(['first']));
  await loseThree(6);
  log.onSettled(settledCall('guest/second'));
  await log.close();
  jest.restoreAllMocks();
  expect(logsIn(folder)).toHaveLength(1);
  expect(actionsIn(folder)).toEqual(['first', 'second']);
});
