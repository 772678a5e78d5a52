import { BatchingScorer } from '../../../core/policies/batching-scorer';

test('tasks of different lengths share calls, and each gets its own scores', async () => {
  const batchRows = [];
  const batcher = new BatchingScorer({
    score: async (features, rows) => (batchRows.push(rows), features.map((value) => -value)),
  });
  const task = (questions) => async () => {
    const answers = [];
    for (const rows of questions) {
      answers.push(...(await batcher.score(Float32Array.from(rows), rows.length)));
    }
    return answers;
  };
  const answers = await batcher.runTogether([task([[1, 2], [3]]), task([[4]]), task([])]);
  expect(answers).toEqual([[-1, -2, -3], [-4], []]);
  expect(batchRows).toEqual([3, 1]);
});
