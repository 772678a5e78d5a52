import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { trainWorkflows } from '../../training/train-workflows';
import { REPOSITORY, scratchFolder } from '../support/cli';

const scenario = join(REPOSITORY, 'test/cli/commands/tiny-workflow.yaml');
const options = { scenario, seed: 1, out: scratchFolder() };

test('a run that is out of time ends after one episode, with a validated model', async () => {
  const { model, folder } = await trainWorkflows(options, {
    episodes: Infinity,
    durationMs: 0.001,
  });
  expect(model.episodes).toBe(1);
  const line = JSON.parse(readFileSync(folder.logPath, 'utf8'));
  expect(line).toMatchObject({ episode: 1, validationMissRate: expect.any(Number) });
});

test('it cannot be resumed', async () => {
  const resuming = trainWorkflows(
    { ...options, resume: true },
    { episodes: 2, durationMs: Infinity },
  );
  await expect(resuming).rejects.toThrow('neither --resume');
});
