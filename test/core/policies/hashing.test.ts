import { actionHash, stepSizes } from '../../../core/openwhisk/stock-hash';
import { Hashing } from '../../../core/policies/hashing';
import { Random } from '../../../lib/random';
import { anAction, ScriptedCluster, someInvokers } from '../../support/cluster';

const clusterOf = (invokers) => new ScriptedCluster(invokers, new Hashing(new Random(1)));

// Computed by a separate Java program: caller, action, pool size, hash, first probes.
test.each([
  ['guest', 'guest/hello', 1, 13198339, [0]],
  ['guest', 'guest/hello', 2, 13198339, [1, 0]],
  ['guest', 'guest/hello', 9, 13198339, [1, 8, 6, 4, 2]],
  ['guest', 'guest/hello', 10, 13198339, [9, 2, 5, 8, 1]],
  ['guest', 'guest/thumbnailer', 10, 1379044038, [8, 9, 0, 1, 2]],
  ['guest', 'guest/bench/video-processing', 10, 47964573, [3, 4, 5, 6, 7]],
  ['guest', 'whisk.system/utils/echo', 10, 1997953949, [9, 6, 3, 0, 7]],
  ['whisk.system', 'whisk.system/utils/echo', 10, 435753080, [0, 7, 4, 1, 8]],
  ['faasrank', 'faasrank/f0', 4, 296714919, [3, 2, 1, 0]],
  ['faasrank', 'faasrank/dna-visualisation', 25, 699338246, [21, 9, 22, 10, 23]],
])('golden vector: %s calls %s on %i invokers', async (caller, name, size, hash, probes) => {
  expect(actionHash(caller, name)).toBe(hash);
  const { ranked } = await clusterOf(someInvokers(size)).ask(anAction(name, { caller }));
  expect(ranked.slice(0, probes.length)).toEqual(probes);
});

test.each([
  [1, [1]],
  [2, [1]],
  [4, [1, 3]],
  [5, [1, 2, 3]],
  [9, [1, 2, 5, 7]],
  [25, [1, 2, 3, 7, 11, 13, 17, 19, 23]],
])('step sizes of a pool of %i', (size, steps) => expect(stepSizes(size)).toEqual(steps));

test('an invoker that is down is skipped, but still counts in the size of the pool', async () => {
  const { ranked } = await clusterOf(someInvokers(10, { 9: { status: 'down' } })).ask();
  expect(ranked.slice(0, 3)).toEqual([2, 5, 8]);
});

test('each kind of action is hashed within its own pool', async () => {
  const blackboxOnly = { managed: false, blackbox: true };
  const cluster = clusterOf(someInvokers(11, { 9: blackboxOnly, 10: blackboxOnly }));
  expect((await cluster.ask()).ranked.slice(0, 3)).toEqual([1, 8, 6]);
  expect((await cluster.ask(anAction('guest/hello', { blackbox: true }))).ranked).toEqual([10, 9]);
});

test('fills the home, moves on, and scatters when all are full', async () => {
  const cluster = clusterOf(someInvokers(2));
  const action = anAction('guest/hello', { memoryMb: 1024 });
  const placements = [];
  while (placements.length < 24) placements.push(await cluster.dispatch(action));
  expect(placements.slice(0, 4)).toEqual([1, 1, 0, 0]);
  expect(new Set(placements.slice(4))).toEqual(new Set([0, 1]));
});
