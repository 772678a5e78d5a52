import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, renameSync, utimesSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { lockOutput } from '../../../adapters/files/output-lock';
import { scratchFolder } from '../../support/cli';

const scratch = scratchFolder();
const endedPid = spawnSync('true').pid;

function folderLockedBy(holder, ageMs) {
  const folder = mkdtempSync(join(scratch, 'run-'));
  lockOutput(join(folder, 'model.onnx'));
  const [own] = readdirSync(folder);
  const lock = own.replace(/\d+@.*/, `${holder}.lock`);
  renameSync(join(folder, own), join(folder, lock));
  const touched = new Date(Date.now() - ageMs);
  utimesSync(join(folder, lock), touched, touched);
  return { folder, lock, own };
}

test.each([
  ['a process that lives, however long it was suspended', `${process.ppid}@${hostname()}`, 1e7],
  ['a run on another host', `${endedPid}@elsewhere`, 0],
])('the lock of %s keeps its output, and no other', (_, holder, ageMs) => {
  const { folder, lock } = folderLockedBy(holder, ageMs);
  expect(() => lockOutput(join(folder, 'model.onnx'))).toThrow(/another run .* is writing/);
  expect(readdirSync(folder)).toEqual([lock]);
  lockOutput(join(folder, 'runs.json'));
  expect(readdirSync(folder)).toHaveLength(2);
});

test.each([
  ['a killed process', `${endedPid}@${hostname()}`, 0],
  ['a run on another host that has gone silent', `${process.ppid}@elsewhere`, 61_000],
])('the lock of %s is taken over', (_, holder, ageMs) => {
  const { folder, own } = folderLockedBy(holder, ageMs);
  lockOutput(join(folder, 'model.onnx'));
  expect(readdirSync(folder)).toEqual([own]);
});
