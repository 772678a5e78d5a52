import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadModel } from '../../../adapters/onnx/model-file';
import { NetworkPolicy } from '../../../core/policies/network';
import { Random } from '../../../lib/random';
import { rankTop } from '../../../lib/ranking';
import { ExploringPolicy } from '../../../training/ppo/exploring-policy';
import { PAPER_PRESET } from '../../../training/presets';
import { PaperTrainer } from '../../../training/paper/paper-trainer';
import { RunFolder } from '../../../training/runner/run-folder';
import { runTraining } from '../../../training/runner/runner';
import { scratchFolder } from '../../support/cli';
import { anAction, ScriptedCluster, someInvokers } from '../../support/cluster';

const scratch = scratchFolder();

/** Three invokers, of which one has a warm container. */
function requestWithWarm(invoker, nowMs = 0) {
  const cluster = new ScriptedCluster(someInvokers(3));
  cluster.warm(invoker);
  const { usable } = cluster.view.invokers.groupFor('0', anAction());
  return { action: anAction(), profile: undefined, candidates: usable, pool: usable, nowMs };
}

/** Calls that never overlap, and take `warmMs` on the warm invoker and 2 s on another. */
const toyEnvironment = (warmMs) => ({
  async runEpisode(definition, { workload, attempt }) {
    const policy = definition.create(new Random(workload, attempt));
    const calls = [];
    for (let index = 0; index < 6; index++) {
      const arrivedMs = 5000 * index;
      const { scores } = await policy.score(requestWithWarm(index % 3, arrivedMs));
      calls.push({ arrivedMs, fctMs: rankTop(scores)[0] === index % 3 ? warmMs : 2000 });
    }
    return calls;
  },
});

async function trainAndLoad(warmMs, episodes, seed) {
  const trainer = await PaperTrainer.create(PAPER_PRESET, toyEnvironment(warmMs), seed);
  const trained = await runTraining(trainer, { episodes, durationMs: Infinity });
  const path = join(scratch, 'model.onnx');
  writeFileSync(path, trained.onnx);
  return { ...trained, ...(await loadModel(path)) };
}

test.each([
  ['seek', 1000, (probability) => probability > 0.6],
  ['avoid', 3000, (probability) => probability < 0.15],
])('learns to %s warm containers where that is best', async (_, warmMs, isRight) => {
  const { featureSet, scorer } = await trainAndLoad(warmMs, 400, 1);
  const { scores } = await new NetworkPolicy(featureSet, scorer).score(requestWithWarm(1));
  const odds = Array.from(scores, Math.exp);
  expect(isRight(odds[1] / (odds[0] + odds[1] + odds[2]))).toBe(true);
});

test("has the paper's 2,818 parameters, and the seed decides the model", async () => {
  const first = await trainAndLoad(1000, 5, 1);
  expect(first.parameters).toBe(2818);
  expect((await trainAndLoad(1000, 5, 1)).sha256).toBe(first.sha256);
  expect((await trainAndLoad(1000, 5, 2)).sha256).not.toBe(first.sha256);
});

test('an input that training never saw has no say in the model', async () => {
  const { featureSet, scorer, facts } = await trainAndLoad(1000, 5, 1);
  const features = new Float32Array(3 * 26);
  features[26 + featureSet.featureNames.indexOf('disk_read')] = 1;
  features[52 + featureSet.featureNames.indexOf('avail_memory')] = 1;
  const [plain, unseen, seen] = await scorer.score(features, 3);
  expect(facts.at(-1)).toContain('`disk_read`');
  expect([unseen === plain, seen === plain]).toEqual([true, false]);
});

describe('a resumed run ends as one that was not interrupted', () => {
  // The checkpoint after 100 episodes then falls in the middle of a workload.
  const preset = { ...PAPER_PRESET, episodesPerWorkload: 30 };
  const toy = toyEnvironment(1000);
  const filesOf = (name) =>
    ['model.onnx', 'model.md', 'episodes.jsonl', 'checkpoint.json'].map((file) =>
      readFileSync(join(scratch, name, file), 'latin1'),
    );

  async function trainInto(name, { episodes = 125, resume = false, environment = toy } = {}) {
    const run = { preset: 'paper', scenario: 'toy', arrivals: 'made up', seed: 1 };
    const folder = new RunFolder(join(scratch, name), run);
    folder.claim({ resume });
    const trainer = await PaperTrainer.create(preset, environment, 1);
    await runTraining(trainer, { episodes, durationMs: Infinity }, { folder });
    return folder.resumedState?.episodes;
  }

  beforeAll(() => trainInto('whole'));

  test('after a kill between checkpoints', async () => {
    let episodes = 0;
    const runEpisode = (policy, key) =>
      ++episodes > 110 ? Promise.reject(new Error('killed')) : toy.runEpisode(policy, key);
    await expect(trainInto('killed', { environment: { runEpisode } })).rejects.toThrow('killed');
    expect(await trainInto('killed', { resume: true })).toBe(100);
    expect(filesOf('killed')).toEqual(filesOf('whole'));
  });

  test('after a shorter run has finished', async () => {
    await trainInto('extended', { episodes: 7 });
    expect(await trainInto('extended', { resume: true })).toBe(7);
    expect(filesOf('extended')).toEqual(filesOf('whole'));
  });
});

test('exploration draws from the softmax, and records its probability', async () => {
  const probabilities = [0.6, 0.3, 0.1];
  const scorer = { score: async () => probabilities.map((p) => Math.log(p) + 500) };
  const network = { featureSet: PAPER_PRESET.featureSet, scorer };
  const decisions = [];
  const policy = new ExploringPolicy(network, new Random(1), decisions);
  const request = requestWithWarm(0, 0);
  while (decisions.length < 5000) await policy.score(request);
  probabilities.forEach((probability, index) => {
    const drawn = decisions.filter(({ choice }) => choice === index);
    expect(Math.abs(drawn.length / 5000 - probability)).toBeLessThan(0.02);
    expect(Math.exp(drawn[0].logProbability)).toBeCloseTo(probability, 9);
  });
});
