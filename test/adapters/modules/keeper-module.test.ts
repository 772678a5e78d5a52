import { keeperOfModule } from '../../../adapters/modules/keeper-module';
import { keptNameOf, splitKeeper } from '../../../core/registry/keepers';
import { whiskrank } from '../../support/cli';
import { anAction } from '../../support/cluster';
import { KeptCluster } from '../../support/kept-cluster';

const HOUR = { cost: 1, lifetimeMs: 3_600_000 };
const action = anAction();

function keptBy(createKeeper, pairs = [], settings = undefined) {
  const exported = { version: 1, settings, createKeeper };
  return new KeptCluster(keeperOfModule(exported, { path: 'mine.ts', pairs }));
}

test('an idle container gets the terms that the settings give', () => {
  const cluster = keptBy(
    ({ pools, settings }) => ({
      onIdle: (container) =>
        pools.keep(container, { cost: [0, 9].map((ms) => [ms, ms + 1]), lifetimeMs: settings.ms }),
    }),
    ['MS=70'],
    { ms: 5 },
  );
  cluster.call(1, action);
  const terms = { agesMs: [0, 9], costs: [1, 10], lifetimeMs: 70, shiftMs: 0 };
  expect(cluster.commands).toEqual([{ invoker: 1, type: 'keep', container: 1, terms }]);
});

test('a container is released, and prepared again when it has gone', () => {
  const results = [];
  const cluster = keptBy(({ pools }) => ({
    onIdle: (container) => pools.release(pools.containersOf(container.action)[0]),
    onGone({ action: own }, loss) {
      results.push(loss, pools.prepare(own, HOUR, { invokers: [1] }));
      results.push(pools.prepare(own, HOUR, { invokers: [0], asStemCell: true }));
    },
  }));
  cluster.call(0, action);
  cluster.evictAll();
  expect(results).toEqual(['evicted', true, true]);
  expect(cluster.commands).toMatchObject([
    { invoker: 0, type: 'release', container: 1 },
    { invoker: 1, type: 'prepare', action, controller: '0', displacesAbove: Infinity },
    { invoker: 0, type: 'prepare', reason: 'stem-cell' },
  ]);
});

test('an action that forbids preparing is not prepared, though a stem cell may be', () => {
  const results = [];
  const cluster = keptBy(({ pools }) => ({
    onArrived: (own) =>
      results.push(pools.prepare(own, HOUR), pools.prepare(own, HOUR, { asStemCell: true })),
  }));
  cluster.call(0, { ...action, wishes: { prepare: false } });
  expect(results).toEqual([false, true]);
});

test.each([
  [{ cost: NaN, lifetimeMs: 1 }, /cost: expected a finite number/],
  [{ cost: [1, 1].map((ms) => [ms, 0]), lifetimeMs: 1 }, /ascending order/],
  [{ cost: 1 }, /lifetimeMs/],
  [{ ...HOUR, lifeTimeMs: 1 }, /lifeTimeMs/],
])('the terms %j are refused', (terms, message) => {
  const cluster = keptBy(({ pools }) => ({ onIdle: (container) => pools.keep(container, terms) }));
  expect(() => cluster.call(0, action)).toThrow(message);
  expect(cluster.commands).toEqual([]);
});

test('a keeper that could do nothing is refused when it is loaded', () => {
  expect(() => keptBy(() => ({ onidle() {} }))).toThrow(/mine.ts.*some of onArrived, onIdle/);
  expect(() => keptBy(undefined)).toThrow(/createKeeper: expected an exported function/);
});

test.each([
  ['hiku+./k.ts:a=1', { policy: 'hiku', keeper: './k.ts:a=1' }],
  ['p.ts:a=1+/c++/k.mjs', { policy: 'p.ts:a=1', keeper: '/c++/k.mjs' }],
  ['herofake+knative+../k.ts', { policy: 'herofake+knative', keeper: '../k.ts' }],
  ['p.ts:a=1+faascache', { policy: 'p.ts:a=1', keeper: 'faascache' }],
  ['c++/p.mjs', { policy: 'c++/p.mjs' }],
  ['greedy+warm.mjs', { policy: 'greedy+warm.mjs' }],
])('%s is read as %j', (text, parts) => {
  expect(splitKeeper(text)).toEqual(parts);
});

test('a name that is printed can be typed again', () => {
  const name = keptNameOf('hiku-hold:patience=2', 'examples/k.ts:table=a/b.csv');
  expect(name).toBe('hiku-hold:patience=2+./examples/k.ts:table=a/b.csv');
  expect(splitKeeper(name).policy).toBe('hiku-hold:patience=2');
});

test('the example keeps containers in the simulator, and its lifetime counts', async () => {
  const keepers = 'examples/thrifty.ts,examples/thrifty.ts:lifetimeMinutes=0.1';
  const run = ['evaluate', '--scenario', 'service-small', '--episodes', '1', '--json'];
  const { stdout } = await whiskrank([...run, '--policy', 'hiku', '--containers', keepers]);
  const [long, short] = JSON.parse(stdout).policies;
  expect(long.keeper).toBe('examples/thrifty.ts');
  expect(short.coldStartsByCause.expired).toBeGreaterThan(10 * long.coldStartsByCause.expired);
});
