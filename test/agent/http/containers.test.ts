import { createLogger } from '../../../adapters/process/logger';
import { AgentCounters } from '../../../agent/counters';
import { Dispatcher } from '../../../agent/dispatcher';
import { route } from '../../../agent/http/routes';
import { KeeperWatch } from '../../../agent/keeper-watch';
import { CONTAINER_EVENTS_KEPT } from '../../../agent/monitoring/container-history';
import { Monitor } from '../../../agent/monitoring/monitor';
import { rolloutInForce } from '../../../agent/rollout-in-force';
import { HEALTH_TEST_ACTION } from '../../../core/openwhisk/container-pool';
import { keeperNamed } from '../../../core/registry/keepers';
import { HEURISTICS } from '../../../core/registry/policies';
import { someInvokers } from '../../support/cluster';
import vectors from '../../vectors/protocol.json';

const { fromInvoker } = vectors;
const { action } = fromInvoker.started.change;
const CELL = 'stem cell, nodejs:20 256 MB';
const NOW_MS = 3000;

/** An agent without Redis, which has read all the vectors' reports of invoker 0 at time 1000. */
async function newAgent() {
  const logger = createLogger('test', 'silent');
  const [counters, nowMs] = [new AgentCounters(logger), () => NOW_MS];
  const dispatcher = new Dispatcher({
    ...{ policy: HEURISTICS[0], guardRatio: 0, listeners: [], counters, logger, nowMs },
    ...{ send: () => {}, command: () => {} },
  });
  const monitor = new Monitor(dispatcher, nowMs);
  const keeper = new KeeperWatch({ dispatcher, configured: keeperNamed('whiskrank') });
  const state = {
    dispatcher,
    counters,
    keeper,
    nowMs,
    kafkaState: 'off',
    rollout: rolloutInForce([]),
    swaps: { configured: HEURISTICS[0] },
  };
  const feed = (event) =>
    dispatcher.onEntry({ id: '0-1', atMs: 1000, text: JSON.stringify(event) });
  await feed({ ...vectors.fromController.invokers, invokers: someInvokers(2) });
  for (const report of Object.values(fromInvoker)) await feed(report);
  let { seq } = fromInvoker.alive;
  const report = (change, fields = {}) =>
    feed({ ...fromInvoker.alive, seq: ++seq, change, ...fields });
  const get = (path) => route(state, monitor, 'GET', path);
  return { dispatcher, report, get, json: async (path) => JSON.parse((await get(path)).body) };
}

test('/containers says why each was prepared or given up, the newest first', async () => {
  const { json } = await newAgent();
  const about = { ageMs: 2000, invoker: 0, action: action.name };
  const why = (pattern) => ({ why: expect.stringMatching(pattern) });
  expect(await json('/containers')).toEqual({
    v: 1,
    events: [
      { ...about, action: CELL, what: 'expired', idleMs: 8500, ...why(/idle timeout/) },
      { ...about, what: 'evicted', idleMs: 0, ...why(/resize needed room.*got no call/) },
      { ...about, what: 'prepared', ...why(/called regularly/) },
    ],
  });
});

test("/containers/INVOKER has that invoker's pool and events, and asking makes no invoker", async () => {
  const { json, get, report } = await newAgent();
  await report({ is: 'alive' }, { poolMb: 1536 });
  const { events, ...pool } = await json('/containers/0');
  const containers = [{ action: action.name, memoryMb: 256, idleMs: 2000 }];
  expect(pool).toEqual({
    v: 1,
    isReported: true,
    keeper: 'whiskrank',
    stemCellMb: 512,
    containers,
  });
  expect(events).toHaveLength(3);
  expect(await json('/containers/1')).toMatchObject({
    isReported: false,
    keeper: null,
    events: [],
  });
  for (const id of ['2', '2', '-1', 'x', '', '123456']) {
    expect((await get(`/containers/${id}`)).code).toBe(404);
  }
});

test('the history is bounded, and leaves out health tests and what was destroyed', async () => {
  const { json, report } = await newAgent();
  await report({ is: 'started', container: 4, action: HEALTH_TEST_ACTION, callId: 'test' });
  await report({ is: 'gone', container: 4, loss: 'expired' });
  await report({ is: 'gone', container: 2, loss: 'destroyed' });
  expect((await json('/containers')).events).toHaveLength(3);
  for (let count = 0; count < CONTAINER_EVENTS_KEPT; count++)
    await report(fromInvoker.preparing.change);
  const { events } = await json('/containers');
  expect(events.map(({ what }) => what)).toEqual(Array(CONTAINER_EVENTS_KEPT).fill('prepared'));
});

test('the metrics count what the invokers report, and a stem cell is no preparation', async () => {
  const { dispatcher, get, report } = await newAgent();
  await report({
    is: 'preparing',
    container: 4,
    action: vectors.toInvoker.prepareStemCell.action,
    reason: 'stem-cell',
  });
  await report({ is: 'alive', refusals: { 'no-room': 3, stale: 1 } });
  const series = /^whiskrank_(keeper|reporting|evictions|(unused_)?preparations|refused_comm).*/gm;
  expect((await get('/metrics')).body.match(series)).toEqual([
    'whiskrank_keeper_in_force 0',
    'whiskrank_reporting_invokers 1',
    'whiskrank_evictions_total 1',
    'whiskrank_preparations_total 1',
    'whiskrank_unused_preparations_total 1',
    'whiskrank_refused_commands_total{reason="no-room"} 5',
    'whiskrank_refused_commands_total{reason="stale"} 1',
  ]);
  dispatcher.keeping.setInForce(true, NOW_MS);
  expect((await get('/metrics')).body).toContain('\nwhiskrank_keeper_in_force 1\n');
});
