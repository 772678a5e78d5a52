import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { modelPathOf, resolvePolicy } from '../../adapters/policies/resolve-policy';
import { serveSimulated } from '../../benchmarks/support/simulated-agent';
import { openSimulation } from '../../evaluation/open-simulation';
import { exportModel } from '../../training/network/export-model';
import { GraphBuilder } from '../../training/network/graph-builder';
import { importModel } from '../../training/network/import-model';
import { trainFromLogs } from '../../training/train-from-logs';
import { scratchFolder, whiskrank } from '../support/cli';
import { linearModel } from '../support/linear-model';
import { aDecision, anOutcome, logOf } from './logs/fixtures';

const scratch = scratchFolder();
const logFolder = join(scratch, 'logs');
const out = join(scratch, 'refused');
let calls;

beforeAll(async () => {
  const { scenario, source } = await openSimulation({ scenario: 'paper', seed: 1 });
  const workloads = [source.draw(1, 0)];
  calls = workloads[0].arrivals.length;
  const policy = await resolvePolicy('whiskrank');
  await serveSimulated({ scenario, workloads, policy, exploration: 1, logFolder });
});

test("the agent's own log is all usable, and gives a model that loads", async () => {
  const args = ['--from-logs', logFolder, '--out', join(scratch, 'out'), '--json'];
  const { model, card, logs } = JSON.parse((await whiskrank(['train', ...args])).stdout);
  expect(logs).toMatchObject({ decisions: calls, usable: calls, effectiveDecisions: calls });
  expect(logs.divergence).toBeCloseTo(0, 4);
  const [before, after] = await Promise.all(['whiskrank', `${model}-hold`].map(resolvePolicy));
  expect(after.model.sha256).not.toBe(before.model.sha256);
  expect(readFileSync(card, 'utf8')).toContain(before.model.sha256);
});

test('logs of another policy are refused, and nothing is written', async () => {
  const model = join(scratch, 'undecided.onnx');
  writeFileSync(model, linearModel({}));
  const training = trainFromLogs({ fromLogs: [logFolder], model, seed: 1, out });
  await expect(training).rejects.toThrow(/too far from this model/);
  expect(existsSync(join(out, 'episodes.jsonl'))).toBe(false);
});

test.each([
  [
    'unexplored',
    logOf([aDecision(0, 0, { exploration: 0 }), anOutcome(0)]),
    /WHISKRANK_EXPLORATION/,
  ],
  ['utf-16', Buffer.from(logOf([aDecision(0)]), 'utf16le'), /no trajectory record in UTF-8/],
  ['endless', 'x'.repeat(2 ** 23 + 1), /a line exceeds/],
  ['none', undefined, /holds no \.jsonl file/],
])('a log that cannot teach (%s) gets its reason', async (name, contents, reason) => {
  mkdirSync(join(scratch, name));
  if (contents) writeFileSync(join(scratch, name, 'log.jsonl'), contents);
  await expect(trainFromLogs({ fromLogs: [join(scratch, name)], seed: 1, out })).rejects.toThrow(
    reason,
  );
});

test('a model of ours is taken up weight for weight, and any other is refused', async () => {
  const path = modelPathOf('whiskrank');
  const { featureSet, mlp } = await importModel(path);
  expect(Buffer.from(exportModel(featureSet, mlp)).equals(readFileSync(path))).toBe(true);

  const graph = new GraphBuilder('theirs');
  const input = graph.input('features', ['rows', mlp.inputCount]);
  graph.output('scores', graph.op('ReduceSum', [input], { axes: [1] }), ['rows', 1]);
  const metadata = { 'whiskrank.version': '1', 'whiskrank.features': featureSet.name };
  writeFileSync(join(scratch, 'theirs.onnx'), graph.encode(metadata));
  await expect(importModel(join(scratch, 'theirs.onnx'))).rejects.toThrow(/trained further/);
});
