import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openTraining } from '../../../training/open-training';
import { WHISKRANK_PRESET } from '../../../training/presets';
import { RoundTrainer } from '../../../training/rounds/round-trainer';
import { LocalWorker } from '../../../training/rounds/worker';
import { WorkerPool } from '../../../training/rounds/worker-pool';
import { RunFolder } from '../../../training/runner/run-folder';
import { runTraining } from '../../../training/runner/runner';
import { scratchFolder } from '../../support/cli';

const scratch = scratchFolder();
const RUN = { preset: 'whiskrank', scenario: 'single-threaded', arrivals: 'synthetic', seed: 1 };
const PRESET = {
  ...WHISKRANK_PRESET,
  workloadsPerRound: 2,
  runsPerWorkload: 2,
  // With this tolerance every hunted workload is a find, so a resumed run needs the saved ones.
  hunt: { intervalSteps: 2, workloads: 2, tolerance: -1, replaysPerRound: 1 },
  validation: { ...WHISKRANK_PRESET.validation, episodes: 2, intervalSteps: 2 },
};

async function train(
  name,
  { episodes = 16, workers = 1, durationMs = Infinity, resume, killedAfter = Infinity },
) {
  const opened = await openTraining({ scenario: RUN.scenario, seed: 1 });
  const folder = new RunFolder(join(scratch, name), RUN);
  const pool = await Promise.all(
    Array.from({ length: workers }, () => LocalWorker.create(PRESET, opened)),
  );
  const trainer = new RoundTrainer(PRESET, new WorkerPool(pool), 1);
  const step = trainer.step.bind(trainer);
  trainer.step = (episodesLeft) =>
    trainer.episodes >= killedAfter ? Promise.reject(new Error('killed')) : step(episodesLeft);
  folder.claim({ resume });
  return runTraining(trainer, { episodes, durationMs }, { folder });
}

const logOf = (name) => readFileSync(join(scratch, name, 'episodes.jsonl'), 'utf8');

test('a run that was cut off and resumed ends as one that was not', async () => {
  const whole = await train('whole', {});
  await expect(train('cut', { killedAfter: 12 })).rejects.toThrow('killed');
  appendFileSync(join(scratch, 'cut', 'episodes.jsonl'), '{"v":1,"epis');
  const resumed = await train('cut', { resume: true });
  expect(Buffer.from(resumed.onnx).equals(whole.onnx)).toBe(true);
  expect(logOf('cut')).toBe(logOf('whole'));

  const lines = logOf('whole').trimEnd().split('\n');
  const best = Math.min(...lines.flatMap((line) => JSON.parse(line).validation ?? []));
  expect(whole.facts.at(-1)).toContain(best.toFixed(3));
  // Random weights would be about half as slow again as Hiku.
  expect(best).toBeLessThan(1.15);
});

test("each round logs PPO's diagnostics", async () => {
  await train('logged', { episodes: 4 });
  const { update } = JSON.parse(logOf('logged'));
  expect(update).toEqual({
    policyLoss: expect.any(Number),
    entropy: expect.any(Number),
    divergence: expect.any(Number),
    clippedShare: expect.any(Number),
    explainedVariance: expect.any(Number),
  });
  // The weights have moved, and the policy still explores.
  expect(update.divergence).toBeGreaterThan(0);
  expect(update.entropy).toBeGreaterThan(0);
});

test('any number of workers train the same model', async () => {
  const alone = await train('alone', { episodes: 8 });
  const shared = await train('shared', { episodes: 8, workers: 3 });
  expect(Buffer.from(shared.onnx).equals(alone.onnx)).toBe(true);
});

test('a run that is out of time ends after one round, with a model', async () => {
  const model = await train('brief', { episodes: Infinity, durationMs: 0.001 });
  expect(model.episodes).toBe(4);
});

test('a checkpoint is neither overwritten nor resumed by another run', async () => {
  await train('taken', { episodes: 2 });
  const other = new RunFolder(join(scratch, 'taken'), { ...RUN, seed: 2 });
  expect(() => other.claim({ resume: true })).toThrow(/of another run.*"seed":1/);
  expect(() => other.claim({})).toThrow(/--resume or --overwrite/);
});
