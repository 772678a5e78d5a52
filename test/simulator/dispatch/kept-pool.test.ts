import fc from 'fast-check';
import { levelTerms } from '../../../core/protocol/containers';
import { KEEPER_NAMES, keeperNamed } from '../../../core/registry/keepers';
import { playKept } from '../../support/kept-calls';
import { aFunction } from '../../support/played-calls';

const F = [aFunction('f')];
const TERMS = levelTerms(0, Infinity);

/** A keeper that gives orders about the first call's action at these seconds. Each is sent twice. */
function scripted(orders) {
  return {
    name: 'scripted',
    create(pools) {
      const { send } = pools;
      pools.send = (...command) => [send(...command), send(...command)];
      let action;
      return {
        onArrived: (event) => (action ??= event.action),
        onTimer(nowMs) {
          const [copy] = pools.copiesOf(action);
          const order = { action, controller: '0', terms: TERMS, displacesAbove: -Infinity };
          const prepare = () => pools.prepare({ ...order, reason: 'rule' }, nowMs);
          orders[nowMs / 1000]?.({ release: () => pools.release(copy), prepare });
        },
      };
    },
  };
}

const release = (order) => order.release();
const prepare = (order) => order.prepare();

test('a busy container is not released, and an idle one is', async () => {
  const { causes, failures } = await playKept(
    scripted({ 1: release, 8: release }),
    F,
    [0, 5000, 9000],
  );
  expect(causes).toEqual(['first', 'warm', 'expired']);
  expect(failures).toEqual(Array(3).fill('none'));
});

test("a prepared container's first call is warm, and one that comes early counts as cold", async () => {
  const keeper = scripted({ 3: release, 4: prepare });
  expect((await playKept(keeper, F, [0, 6000])).delaysMs).toEqual([1000, 0]);
  const early = await playKept(keeper, F, [0, 4700]);
  expect([early.delaysMs, early.causes]).toEqual([
    [1000, 300],
    ['first', 'expired'],
  ]);
  expect(early.usage).toMatchObject({ containerStarts: 2, preparations: 1, unusedPreparations: 0 });
});

test('a command that comes twice prepares one container, which is counted if it gets no call', async () => {
  const { usage } = await playKept(scripted({ 3: release, 4: prepare, 7: release }), F, [0, 9000]);
  expect(usage).toMatchObject({ preparations: 1, unusedPreparations: 1 });
});

test("with no word from the keeper, OpenWhisk's idle timeout holds", async () => {
  const { causes } = await playKept(scripted({}), F, [0, 600_000, 1_300_000]);
  expect(causes).toEqual(['first', 'warm', 'expired']);
});

test('under any keeper every call ends, and the view ends up with the reported containers', async () => {
  const arbitraryFunction = fc.record({
    memoryMb: fc.constantFrom(128, 256, 512),
    runMs: fc.constantFrom(5, 300, 4000),
    concurrency: fc.constantFrom(1, 1, 4),
    crashShare: fc.constantFrom(0, 0, 0.2),
  });
  const arbitraryCall = fc.tuple(fc.nat(8), fc.nat(3), fc.nat(3));
  const property = fc.asyncProperty(
    fc.constantFrom(...KEEPER_NAMES.slice(1)),
    fc.constantFrom('hiku', 'hiku-hold'),
    fc.array(arbitraryFunction, { minLength: 4, maxLength: 4 }),
    fc.array(arbitraryCall, { minLength: 20, maxLength: 80 }),
    fc.boolean(),
    async (name, policy, specs, calls, restarts) => {
      const keeper = keeperNamed(name);
      const [reported, viewed] = [new Set(), new Map()];
      const watched = (pools) => {
        const inner = keeper.create(pools);
        const { apply } = pools.view;
        pools.view.apply = (event, nowMs) => {
          const { is, container, containers } = event.change ?? {};
          if (is === 'listed') {
            for (const key of reported) if (key[0] === `${event.invoker}`) reported.delete(key);
            for (const one of containers) reported.add(`${event.invoker}:${one.container}`);
          } else if (is === 'gone') reported.delete(`${event.invoker}:${container}`);
          else if (container) reported.add(`${event.invoker}:${container}`);
          if (is) viewed.set(event.invoker, pools.view.invokers.get(event.invoker));
          return apply.call(pools.view, event, nowMs);
        };
        return inner;
      };
      const functions = specs.map((spec, index) => aFunction(`f${index}`, spec));
      const arrivals = calls.map(([slot, step, index]) => [30_000 * slot + 9 * step, index]);
      const outages = restarts ? { restarts: { meanEveryMs: 100_000, downMs: 5000 } } : {};
      const { results } = await playKept({ ...keeper, create: watched }, functions, arrivals, {
        policy,
        invokers: [{ memoryMb: 768 }, { memoryMb: 768, ...outages }],
        platform: { dispatchMs: 15, ackMs: 13 },
      });
      expect(results).toHaveLength(calls.length);
      const inView = [...viewed].flatMap(([id, { containers }]) =>
        containers.map((container) => `${id}:${container.id}`),
      );
      expect(inView.sort()).toEqual([...reported].sort());
    },
  );
  await fc.assert(property, { seed: 21, numRuns: 60 });
});

test('the preparations of one moment are spread over the hosts that have room', async () => {
  const thrice = (order) => [order.prepare(), order.prepare(), order.prepare()];
  const options = { invokers: [{ count: 3, memoryMb: 256 }], platform: { dispatchMs: 15 } };
  const arrivals = [0, 9000, 9000, 9000];
  const { causes } = await playKept(scripted({ 3: release, 4: thrice }), F, arrivals, options);
  expect(causes).toEqual(['first', 'warm', 'warm', 'warm']);
});

test('at concurrency above 1, a call takes a free container and not one that is starting', async () => {
  const shared = [aFunction('f', { concurrency: 2, runMs: 300, threads: 0 })];
  const arrivals = [0, 5000, 5000, 5010, 5500];
  expect((await playKept(scripted({}), shared, arrivals)).delaysMs.slice(3)).toEqual([1000, 0]);
});
