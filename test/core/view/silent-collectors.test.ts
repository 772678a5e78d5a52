import { knowledgeOf, knowledgeSchema, restoreKnowledge } from '../../../core/view/knowledge';
import { aSample, ScriptedCluster, someInvokers } from '../../support/cluster';

const SIZES = { 0: { memoryMb: 8192 }, 1: { memoryMb: 16_384 } };
const coresOf = (cluster) => [0, 1].map((id) => cluster.invoker(id).work.host.cores);
const newCluster = () => new ScriptedCluster(someInvokers(2, SIZES));

test('with no collector at all, an invoker has a core for each container of 256 MB', () => {
  const cluster = newCluster();
  cluster.pass(1000);
  expect(coresOf(cluster)).toEqual([32, 64]);
});

test('beside one that reports, it has as many cores for its memory as that one', () => {
  const cluster = newCluster();
  // No controller lists the invoker 9, so its memory is not known.
  for (const id of [0, 9]) cluster.view.apply(aSample(id), 0);
  cluster.pass(1000);
  expect(coresOf(cluster)).toEqual([4, 8]);
});

test('a checkpoint keeps the cores that were told, and not those that were guessed', () => {
  const [before, after] = [newCluster(), newCluster()];
  before.view.apply(aSample(0), 0);
  before.pass(1000);
  restoreKnowledge(after.view, knowledgeSchema.parse(knowledgeOf(before.view)));
  expect(coresOf(after)).toEqual([4, 64]);
});

test('in a checkpoint of version 1, only 4 cores can be a guess', () => {
  const cluster = newCluster();
  const machines = [4, 2].map((cores, id) => {
    return { id, cores, pace: 1, paceVariance: 0.1, swingThreads: 0 };
  });
  restoreKnowledge(cluster.view, { ...knowledgeOf(cluster.view), machines });
  expect(coresOf(cluster)).toEqual([32, 2]);
});
