import { Reads } from '../../../core/view/reads';
import { anAction, ScriptedCluster, someInvokers } from '../../support/cluster';

async function candidatesAmong(count, prepare = () => {}, overrides = {}) {
  const score = ({ candidates }) => ({ scores: candidates.map(() => 0) });
  const policy = { reads: Reads.Work, maxCandidates: 16, score };
  const cluster = new ScriptedCluster(someInvokers(count, overrides), policy);
  prepare(cluster);
  return (await cluster.ask()).request.candidates.map(({ id }) => id);
}

test('a small cluster is scored whole', async () => {
  expect(await candidatesAmong(16)).toHaveLength(16);
});

test('among a thousand, the warm and usable invokers are on the list, in order of id', async () => {
  const prepare = (cluster) => [901, 17, 444].forEach((id) => cluster.warm(id));
  const ids = await candidatesAmong(1000, prepare, { 444: { status: 'unhealthy' } });
  expect(ids).toHaveLength(16);
  expect(ids).toEqual(expect.arrayContaining([17, 901]));
  expect(ids).not.toContain(444);
  expect(ids).toEqual(ids.toSorted((a, b) => a - b));
});

test('idle containers come before busy ones, and leave room for other invokers', async () => {
  const ids = await candidatesAmong(1000, (cluster) => {
    for (let id = 0; id < 40; id++) cluster.place(id);
    cluster.warm(50);
  });
  expect(ids).toContain(50);
  expect(ids.filter((id) => id <= 50)).toHaveLength(8);
});

test('an idle container among very many busy ones is found within a few calls', async () => {
  const score = ({ candidates }) => ({ scores: candidates.map(({ id }) => -id) });
  const cluster = new ScriptedCluster(someInvokers(1000), { maxCandidates: 16, score });
  for (let id = 0; id < 1000; id++) cluster.place(id);
  cluster.place(700, undefined, { callId: 'ends' });
  cluster.complete({ callId: 'ends', invoker: 700 });
  cluster.place(700, anAction('guest/other'));
  let lists = 0;
  for (let call = 0; call < 21; call++) {
    if ((await cluster.ask()).request.candidates.some(({ id }) => id === 700)) lists++;
  }
  expect(lists).toBe(1);
});
