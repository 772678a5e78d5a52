import { ContainerPool } from '../../../core/openwhisk/container-pool';
import { costAt, victimsByTerms } from '../../../core/openwhisk/keep-terms';
import { levelTerms } from '../../../core/protocol/containers';
import { anAction } from '../../support/cluster';

/** Each container is [name, memoryMb, cost, activeCalls], and they were last used in this order. */
function aPool(capacityMb, containers) {
  const pool = new ContainerPool(capacityMb);
  containers.forEach(([name, memoryMb, cost, activeCalls = 0], lastUsedMs) => {
    const [action, terms] = [anAction(name, { memoryMb }), levelTerms(cost, Infinity)];
    pool.add({ action, activeCalls, lastUsedMs, idleSinceMs: lastUsedMs, terms });
  });
  return pool;
}

const victims = (pool, memoryMb, aboveCost?) =>
  victimsByTerms(pool, memoryMb, 100, aboveCost)?.map(({ action }) => action.name);

test('a cost follows its line, and is level beyond it', () => {
  const terms = { agesMs: [10, 20, 40], costs: [8, 4, 14], lifetimeMs: 99, shiftMs: 0 };
  expect([0, 15, 20, 30, 90].map((ageMs) => costAt(terms, ageMs))).toEqual([8, 6, 4, 9, 14]);
  expect(costAt({ ...terms, shiftMs: 25 }, 5)).toBe(9);
});

test('the dearest idle container goes first, and the oldest among equals', () => {
  const pool = aPool(1024, [
    ['cheap', 256, 1],
    ['busy', 256, 9, 1],
    ['older', 256, 5],
    ['newer', 256, 5],
  ]);
  expect(victims(pool, 256)).toEqual(['older']);
  expect(victims(pool, 768)).toEqual(['older', 'newer', 'cheap']);
  expect(victims(pool, 1024)).toBeUndefined();
  expect(victims(pool, 768, 1)).toBeUndefined();
});

test('only what is lacking is freed', () => {
  const containers = [
    ['small', 128, 9],
    ['large', 512, 5],
  ];
  expect(victims(aPool(1024, containers), 256)).toEqual([]);
  expect(victims(aPool(1024, containers), 512)).toEqual(['small']);
  expect(victims(aPool(640, containers), 512)).toEqual(['large']);
});
