import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadModel } from '../../adapters/onnx/model-file';
import { Random } from '../../lib/random';
import { trainLive } from '../../training/train-live';
import { scratchFolder, whiskrank } from '../support/cli';
import { copyOfRun, stored } from './stored';

jest.mock('../../live/compare/with-trials', () => ({ withTrials: (_, __, work) => work() }));

const scratch = scratchFolder();
const scenario = stored('scenario.yaml');

/** With no episode left to run, the model comes from the checkpoint alone. */
async function resume(kind, args, episodes = 8) {
  const out = copyOfRun(kind, join(scratch, `${episodes}`));
  const resumed = ['--resume', '--episodes', `${episodes}`, '--processes', '1', '--out', out];
  expect(await whiskrank(['train', ...args, ...resumed])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`Simulated episodes: ${episodes}`),
  });
  return out;
}

test('a run with an objective resumes to its own model', async () => {
  const out = await resume('objective', ['--objective', 'deadlines=1,energy=0.2']);
  for (const name of ['model.onnx', 'episodes.jsonl']) {
    const before = readFileSync(stored(`training/objective/${name}`));
    expect(readFileSync(join(out, name))).toEqual(before);
  }
});

test('a run of the default preset resumes to a wider network that scores as its own', async () => {
  const out = await resume('whiskrank', ['--scenario', scenario]);
  const random = new Random('inputs');
  const row = Float32Array.from({ length: 50 }, () => random.normal());
  const outputsOf = async (path) => {
    const { scorer, featureSet } = await loadModel(path);
    return [...(await scorer.score(row.slice(0, featureSet.featureNames.length), 1))];
  };
  const before = await outputsOf(stored('training/whiskrank/model.onnx'));
  expect(Math.min(...before.map(Math.abs))).toBeGreaterThan(1e-3);
  expect(await outputsOf(join(out, 'model.onnx'))).toEqual(
    before.map((value) => expect.closeTo(value, 5)),
  );
  expect((await loadModel(join(out, 'model.onnx'))).featureSet.name).toBe('whiskrank-50');
  const log = readFileSync(stored('training/whiskrank/episodes.jsonl'));
  expect(readFileSync(join(out, 'episodes.jsonl'))).toEqual(log);
});

test('and it trains on from there', () => resume('whiskrank', ['--scenario', scenario], 12));

test('a live run resumes to its own model', async () => {
  const options = { scenario, seed: 1, out: copyOfRun('live', scratch), resume: true };
  const { model } = await trainLive(options, { episodes: 1, durationMs: Infinity });
  expect(model.episodes).toBe(1);
  expect(Buffer.from(model.onnx)).toEqual(readFileSync(stored('training/live/model.onnx')));
});
