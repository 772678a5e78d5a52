import { ContainerPool } from '../../../core/openwhisk/container-pool';
import { anAction } from '../../support/cluster';

const sized = (name, memoryMb) => anAction(name, { memoryMb });
const names = (pool) => pool.containers.map(({ action }) => action.name);

test('reuses an idle container, and starts another while that is busy', () => {
  const pool = new ContainerPool(1024);
  const first = pool.acquire(anAction(), 0);
  expect([first.cold, pool.acquire(anAction(), 1).cold]).toEqual([true, true]);
  pool.release(first.container, 2);
  expect(pool.acquire(anAction(), 3)).toMatchObject({ cold: false, container: first.container });
});

test.each([[{ revision: '2' }], [{ caller: 'other' }], [{ name: 'guest/other' }]])(
  'shares no container with a call that has %j',
  (difference) => {
    const pool = new ContainerPool(1024);
    pool.addIdle(anAction(), 0);
    expect(pool.acquire({ ...anAction(), ...difference }, 1).cold).toBe(true);
  },
);

test('evicts by the time of dispatch, not of completion', () => {
  const pool = new ContainerPool(512);
  const long = pool.acquire(sized('long', 256), 0);
  const short = pool.acquire(sized('short', 256), 10);
  pool.release(short.container, 20);
  pool.release(long.container, 1000);
  pool.acquire(sized('new', 256), 2000);
  expect(names(pool)).toEqual(['short', 'new']);
});

test('evicts the whole request, although unallocated memory would cover part of it', () => {
  const pool = new ContainerPool(768);
  pool.addIdle(sized('a', 256), 0);
  pool.addIdle(sized('b', 256), 1);
  expect(pool.acquire(sized('big', 512), 2).victims).toHaveLength(2);
});

test('exceeds its capacity when a small idle container makes way for a large one', () => {
  const pool = new ContainerPool(640);
  pool.acquire(sized('busy', 512), 0);
  pool.addIdle(sized('small', 128), 0);
  expect(pool.acquire(sized('big', 512), 1).cold).toBe(true);
  expect(pool.usedMb).toBe(1024);
  expect(pool.acquire(sized('small', 128), 2)).toBeUndefined();
});

test('puts concurrent calls in one container up to the limit', () => {
  const pool = new ContainerPool(1024);
  const action = anAction('guest/shared', { maxConcurrent: 2 });
  expect([0, 1, 2].map((now) => pool.acquire(action, now).cold)).toEqual([true, false, true]);
  expect(pool.warmSlots(action)).toBe(1);
});

test('removes a container ten minutes and ten seconds after its last call ended', () => {
  const pool = new ContainerPool(1024);
  pool.release(pool.acquire(anAction(), 0).container, 5000);
  pool.acquire(anAction('guest/busy'), 0);
  expect([614_999, 615_000].map((atMs) => pool.removeExpired(atMs).length)).toEqual([0, 1]);
  expect(names(pool)).toEqual(['guest/busy']);
});
