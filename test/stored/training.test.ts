import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { trainLive } from '../../training/train-live';
import { scratchFolder, whiskrank } from '../support/cli';
import { copyOfRun, stored } from './stored';

jest.mock('../../live/compare/with-trials', () => ({ withTrials: (_, __, work) => work() }));

const scratch = scratchFolder();
const scenario = stored('scenario.yaml');

// With no episode left to run, the model comes from the checkpoint alone.
test.each([
  ['whiskrank', ['--scenario', scenario]],
  ['objective', ['--objective', 'deadlines=1,energy=0.2']],
])('a run of the %s preset resumes to its own model', async (kind, args) => {
  const out = copyOfRun(kind, scratch);
  const resumed = ['--resume', '--episodes', '8', '--processes', '1', '--out', out];
  expect(await whiskrank(['train', ...args, ...resumed])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Simulated episodes: 8'),
  });
  for (const name of ['model.onnx', 'episodes.jsonl']) {
    expect(readFileSync(join(out, name))).toEqual(readFileSync(stored(`training/${kind}/${name}`)));
  }
});

test('a live run resumes to its own model', async () => {
  const options = { scenario, seed: 1, out: copyOfRun('live', scratch), resume: true };
  const { model } = await trainLive(options, { episodes: 1, durationMs: Infinity });
  expect(model.episodes).toBe(1);
  expect(Buffer.from(model.onnx)).toEqual(readFileSync(stored('training/live/model.onnx')));
});
