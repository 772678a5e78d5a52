import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder, whiskrank } from '../../support/cli';

const out = join(scratchFolder(), 'run');

test('trains a model that evaluate runs, and keeps it from a second run', async () => {
  const args = ['train', '--preset', 'paper', '--episodes', '3', '--out', out, '--json'];
  const result = JSON.parse((await whiskrank(args)).stdout);
  expect(result).toMatchObject({ parameters: 2818, episodes: 3, seconds: expect.any(Number) });
  const episodeLog = readFileSync(join(out, 'episodes.jsonl'), 'utf8');
  expect(episodeLog.trimEnd().split('\n')).toHaveLength(3);

  const second = await whiskrank([...args, '--seed', '2']);
  expect(second).toMatchObject({ code: 1, stderr: expect.stringMatching(/exists.*--overwrite/) });
  expect(readFileSync(join(out, 'episodes.jsonl'), 'utf8')).toBe(episodeLog);

  const evaluation = ['evaluate', '--policy', result.model, '--episodes', '1', '--json'];
  const [summary] = JSON.parse((await whiskrank(evaluation)).stdout).policies;
  expect(readFileSync(result.card, 'utf8')).toContain(summary.model);
});
