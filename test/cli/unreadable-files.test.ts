import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { readJsonFile } from '../../adapters/files/json-file';
import { readCertificates } from '../../adapters/network/tls';
import { readParameters } from '../../operations/profile/action-parameters';
import { applyWorkflow } from '../../operations/workflows/declare-workflows';
import { readControllerLog } from '../../operations/doctor/controller-log';
import { readRealRuns } from '../../live/compare/real-runs-file';
import { resolvePolicy } from '../../adapters/policies/resolve-policy';
import { readLearningCurve } from '../../evaluation/report/learning-curve';
import { readRecords } from '../../training/logs/read-records';
import { Usage } from '../../training/logs/usage';
import { RunFolder } from '../../training/runner/run-folder';
import { loadScenario } from '../../workloads/load-scenario';
import { scratchFolder } from '../support/cli';
import { refusalOf } from '../workloads/fixtures';

const folder = scratchFolder();
const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 12\n`;

function write(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

test.each([
  ['scenario.yaml', loadScenario],
  ['workflow.yaml', (path) => applyWorkflow(path, false)],
  ['runs.json', () => readRealRuns(folder)],
  ['model.onnx', resolvePolicy],
  ['policy.mjs', resolvePolicy],
  ['trajectory.jsonl', (path) => readRecords([path], new Usage()).next()],
  ['episodes.jsonl', () => readLearningCurve(join(folder, 'model.onnx'))],
  ['checkpoint.json', async () => new RunFolder(folder, undefined).claim({ resume: true })],
  ['photo.jpg', (path) => readParameters({ file: [`image=${path}`] })],
  ['controller.log', readControllerLog],
  ['ca.pem', async (path) => readCertificates({ variable: 'CA_FILE', path })],
])('a Git LFS pointer in place of %s is named as one', async (name, read) => {
  expect(await refusalOf(read(write(name, POINTER)))).toMatch(/Git LFS pointer.*git lfs pull/);
});

test.each([
  ['version:\u00a01\nname: mine', 'no-break spaces'],
  ['```yaml\nversion: 1\nname: mine\n```', 'remove the lines that begin with ```'],
  ['version: "1"', 'reads version 1 (got "1"), so write it without quotes'],
])('the pasted YAML %j is refused with its cause', async (text, cause) => {
  expect(await refusalOf(loadScenario(write('pasted.yaml', text)))).toContain(cause);
});

test.each([
  ['', 'it is empty'],
  ['{\n"secret": 1,\n}', 'at line 3; JSON has no comments, trailing commas'],
  ['{"secret": NaN}', 'NaN'],
])('the JSON %j is refused with its cause, and is not quoted', async (text, cause) => {
  const message = await refusalOf(readJsonFile(z.unknown(), write('edited.json', text), 1));
  expect(message).toContain(cause);
  expect(message).not.toContain('secret');
});
