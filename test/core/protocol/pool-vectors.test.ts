import { ContainerPool } from '../../../core/openwhisk/container-pool';
import { victimsByTerms } from '../../../core/openwhisk/keep-terms';
import { PREPARATION_REASONS, stemCellOf } from '../../../core/protocol/containers';
import { streamEventSchema } from '../../../core/protocol/events';
import { anAction } from '../../support/cluster';
import vectors from '../../vectors/protocol.json';

const { fromInvoker, toInvoker } = vectors;

test.each(Object.entries(fromInvoker))('the report %s is read whole', (_, report) => {
  expect(streamEventSchema.parse(report)).toEqual(report);
});

test.each([
  { v: 2 },
  { seq: 0 },
  { poolMb: -1 },
  { change: { is: 'ready', container: 0 } },
  { change: { ...fromInvoker.expired.change, loss: 'mislaid' } },
  { change: { is: 'listed', containers: [] } },
])('a report with %j is refused', (fields) => {
  expect(streamEventSchema.safeParse({ ...fromInvoker.ready, ...fields }).success).toBe(false);
});

test("stem cells and reasons are named as the invoker's plugin names them", () => {
  const cell = stemCellOf(fromInvoker.started.change.action);
  expect(fromInvoker.listed.change.containers[0].action).toEqual(cell);
  expect(toInvoker.prepareStemCell.action).toEqual(cell);
  expect(PREPARATION_REASONS).toEqual(vectors.preparationReasons);
});

test.each(Object.entries(vectors.evictions))(
  "the victims of %s are the plugin's",
  (_, { idle, lackingMb, aboveCost, victims }) => {
    const pool = new ContainerPool(idle.reduce((totalMb, { memoryMb }) => totalMb + memoryMb, 0));
    idle.forEach(({ memoryMb, sinceUseMs, terms }, id) => {
      const times = { lastUsedMs: -sinceUseMs, idleSinceMs: -sinceUseMs };
      pool.add({ id, action: anAction('a', { memoryMb }), activeCalls: 0, terms, ...times });
    });
    const chosen = victimsByTerms(pool, lackingMb, 0, aboveCost);
    expect(chosen?.map(({ id }) => id) ?? null).toEqual(victims);
  },
);
