import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readLearningCurve } from '../../../evaluation/report/learning-curve';
import { scratchFolder } from '../../support/cli';

const scratch = scratchFolder();

function writeLog(name, lines, tail = '') {
  const text = lines.map((line) => `${JSON.stringify({ v: 1, ...line })}\n`).join('');
  writeFileSync(join(scratch, name), text + tail);
}

test("a run's log belongs to its model.onnx alone, and may end in half a line", async () => {
  writeLog('episodes.jsonl', [{ episode: 1, meanFctMs: 4000 }], '{"v":1,"epi');
  expect(await readLearningCurve(join(scratch, 'model.onnx'))).toEqual({
    kind: 'training',
    points: [[1, 4]],
  });
  expect(await readLearningCurve(join(scratch, 'other.onnx'))).toBeUndefined();
});

test('validation is preferred where some lines have it', async () => {
  writeLog('named.episodes.jsonl', [
    { episode: 1, meanFctMs: 4000 },
    { episode: 2, meanFctMs: 3000, validation: 0.9 },
  ]);
  expect(await readLearningCurve(join(scratch, 'named.onnx'))).toEqual({
    kind: 'validation',
    points: [[2, 0.9]],
  });
});

test.each([
  ["a workflow's validation", { validationMissRate: 0.25 }, 'missRate', 25],
  ['a validation with no miss', { validationMissRate: 0 }, 'missRate', 0],
  ["a real cluster's calls", { logs: { decisions: 9 } }, 'logged', 3],
])('a log of %s is told from the others', async (_, fields, kind, value) => {
  writeLog('kind.episodes.jsonl', [{ episode: 2, meanFctMs: 3000, ...fields }]);
  expect(await readLearningCurve(join(scratch, 'kind.onnx'))).toEqual({
    kind,
    points: [[2, value]],
  });
});

test('a long log is averaged into few points that span it', async () => {
  const lines = Array.from({ length: 5000 }, (_, episode) => ({ episode, meanFctMs: episode }));
  writeLog('long.episodes.jsonl', lines);
  const { points } = await readLearningCurve(join(scratch, 'long.onnx'));
  expect(points.length).toBeLessThanOrEqual(200);
  expect(points[0][0]).toBeLessThan(50);
  expect(points.at(-1)[0]).toBeGreaterThan(4950);
  for (const [episode, seconds] of points) expect(seconds).toBeCloseTo(episode / 1000);
});
