import { keeperNamed, keptNameOf, splitKeeper } from '../../../core/registry/keepers';
import { ALL_POLICY_NAMES } from '../../../core/registry/policies';
import { anAction } from '../../support/cluster';
import { callsOf, causesOf, playKept } from '../../support/kept-calls';
import { KeptCluster } from '../../support/kept-cluster';
import { aFunction, every } from '../../support/played-calls';

const MINUTE_MS = 60_000;
const [F, G, H] = ['f', 'g', 'h'].map((name) => aFunction(name, { runMs: 100 }));
const ROOM_FOR = (containers) => ({ invokers: [{ memoryMb: 256 * containers }] });
const NO_CELLS = ':stemCellWorth=0';
const coldOf = (name, played) => causesOf(name, played).filter((cause) => cause !== 'warm').length;

test('names are read in any letter case, and a wrong one lists the right ones', () => {
  expect(keeperNamed('Stock')).toBeUndefined();
  expect(keeperNamed('KNative:window-ms=9000').name).toBe('knative:windowMs=9000');
  expect(() => keeperNamed('lru')).toThrow(/unknown keeper.*"lru"; use stock, faascache/);
  expect(() => keeperNamed('stock:x=1')).toThrow(/takes no settings/);
});

test("no policy's name is taken for one with a keeper, and each can have any keeper", () => {
  const files = ['a+b.onnx', 'runs/a+knative/m.onnx-hold', 'a+knative.mjs'];
  for (const policy of [...ALL_POLICY_NAMES, ...files, 'hermod:callsPerCore=1e+1']) {
    expect(splitKeeper(policy)).toEqual({ policy });
    for (const keeper of ['knative', 'knative:windowMs=9000', 'whiskrank-prepare']) {
      expect(splitKeeper(keptNameOf(policy, keeper))).toEqual({ policy, keeper });
    }
  }
  expect(keptNameOf('herofake', 'knative')).toBe('herofake++knative');
});

describe('whiskrank', () => {
  test('keeps a container past ten minutes while there is room', async () => {
    const arrivals = [0, 20 * MINUTE_MS];
    expect((await playKept('stock', [F], arrivals)).causes).toEqual(['first', 'expired']);
    expect((await playKept('whiskrank', [F], arrivals)).causes).toEqual(['first', 'warm']);
  });

  test("spares a timer's container, where stock evicts it just before each call", async () => {
    const others = Array.from({ length: 20 }, (_, index) => aFunction(`once-${index}`));
    const arrivals = [
      ...callsOf(0, every(MINUTE_MS, 11)),
      ...others.map((_, index) => [20_000 + 30_000 * index, index + 1]),
    ];
    const under = async (keeper) =>
      coldOf('f', await playKept(keeper, [F, ...others], arrivals, ROOM_FOR(2)));
    expect(await under('stock')).toBe(11);
    expect(await under(`whiskrank${NO_CELLS}`)).toBeLessThanOrEqual(2);
  });

  test("resumes a timer's container in time, from its third call on", async () => {
    const platform = { resumeMs: 50 };
    const { delaysMs } = await playKept('whiskrank', [F], every(MINUTE_MS, 5), { platform });
    expect(delaysMs).toEqual([1000, 50, 0, 0, 0]);
  });

  test('makes stem cells of a size that starts cold, which save `docker run`', async () => {
    const functions = ['a', 'b', 'c'].map((name) => aFunction(name, { memoryMb: 512 }));
    const arrivals = functions.map((_, index) => [20_000 * index, index]);
    expect((await playKept('whiskrank', functions, arrivals)).delaysMs).toEqual([1000, 400, 400]);
  });
});

test('whiskrank makes no stem cell in a storm of cold starts, and does once that is over', () => {
  const cluster = new KeptCluster('whiskrank');
  const startCold = (index) =>
    cluster.call(index % 2, anAction(`guest/f${index}`, { memoryMb: 128 }));
  startCold(0);
  cluster.nowMs += 60_000;
  for (let index = 1; index < 6; index++) startCold(index);
  expect(cluster.preparations()).not.toEqual([]);
  for (let index = 6; index < 16; index++) startCold(index);
  expect(cluster.preparations()).toEqual([]);
  cluster.wait(15);
  expect(cluster.preparations()).not.toEqual([]);
});

test('a stem cell whose cold starts have ceased goes before any container', () => {
  const cluster = new KeptCluster('whiskrank', 1);
  const action = anAction('guest/f');
  cluster.call(0, action);
  cluster.wait(11);
  const { action: cell } = cluster.commands.find(({ reason }) => reason === 'stem-cell');
  cluster.tell(0, { is: 'preparing', container: 9, action: cell, reason: 'stem-cell' });
  cluster.tell(0, { is: 'ready', container: 9 });
  const victim = () => cluster.invoker(0).reported.roomFor(2048 - 256)[0].action;
  cluster.wait(600);
  expect(victim()).toBe(action);
  cluster.wait(1800);
  expect(victim()).toBe(cell);
});

describe('three timers with room for two', () => {
  const arrivals = [0, 1, 2].flatMap((at) => callsOf(at, every(MINUTE_MS, 10), 20_000 * at));
  const under = (keeper, options = {}) =>
    playKept(keeper, [F, G, H], arrivals, { ...ROOM_FOR(2), warmUpMs: 2 * MINUTE_MS, ...options });

  test('whiskrank prepares none', async () => {
    const { causes, usage } = await under(`whiskrank${NO_CELLS}`);
    expect(causes).toContain('evicted');
    expect(usage.preparations).toBe(0);
  });

  test('whiskrank-prepare has each ready, and wastes none', async () => {
    const { causes, usage } = await under(`whiskrank-prepare${NO_CELLS}`);
    expect(causes).toEqual(Array(24).fill('warm'));
    expect(usage.preparations).toBeGreaterThanOrEqual(11);
    expect(usage.unusedPreparations).toBe(0);
  });

  test('it prepares none while calls want all the cores', async () => {
    const hog = aFunction('hog', { runMs: 20 * MINUTE_MS });
    const options = { invokers: [{ memoryMb: 768, cores: 1 }] };
    const { usage, causes } = await playKept(
      `whiskrank-prepare${NO_CELLS}`,
      [F, G, H, hog],
      [[0, 3], ...arrivals],
      options,
    );
    expect(causes).toContain('evicted');
    expect(usage.preparations).toBe(0);
  });
});

describe('the published rules', () => {
  test('faascache evicts the function that is quickest to start, and not the oldest', async () => {
    const slow = aFunction('slow', { initMs: 5000 });
    const arrivals = [0, 1, 2, 0].map((functionIndex, at) => [20_000 * at, functionIndex]);
    const under = async (keeper) =>
      (await playKept(keeper, [slow, G, H], arrivals, ROOM_FOR(2))).causes.at(-1);
    expect([await under('stock'), await under('faascache')]).toEqual(['evicted', 'warm']);
  });

  test('histogram unloads a regular function, and reloads it before its call', async () => {
    const keeper = 'histogram:leastCalls=2:head=0.05:margin=0.1';
    const options = { warmUpMs: 20 * MINUTE_MS };
    const { causes, usage } = await playKept(keeper, [F], every(5 * MINUTE_MS, 9), options);
    expect(causes).toEqual(Array(5).fill('warm'));
    expect(usage.preparations).toBe(4);
    expect(usage.meanMemoryHeldMb).toBeLessThan(128);
  });

  test('knative adds a container to one that is nearly always busy, and later has none', async () => {
    const arrivals = [...every(1100, 100), 10 * MINUTE_MS];
    const keeper = 'knative:windowMs=60000:utilisation=0.7';
    const { causes, usage } = await playKept(
      keeper,
      [aFunction('f', { initMs: 1, createMs: 1 })],
      arrivals,
    );
    expect(usage.preparations).toBe(1);
    expect(causes.at(-1)).toBe('expired');
  });

  test('cidre starts a container for held calls, and none of them waits for its start-up', async () => {
    const slow = aFunction('slow', { runMs: 200, initMs: 4000, threads: 0 });
    const arrivals = [0, ...every(150, 200).map((atMs) => 10_000 + atMs)];
    const under = (keeper) => playKept(keeper, [slow], arrivals, { policy: 'hiku-hold' });
    const [plain, kept] = [await under('faascache'), await under('cidre:waitWeight=0.8')];
    expect([coldOf('slow', plain) > 1, coldOf('slow', kept)]).toEqual([true, 1]);
    expect(kept.usage.preparations).toBeGreaterThan(0);
  });
});

test('under hashing, which ignores warm containers, they soon get prepared at home', async () => {
  const functions = Array.from({ length: 12 }, (_, index) =>
    aFunction(`f${index}`, { runMs: 100 }),
  );
  const arrivals = functions.flatMap((_, at) => callsOf(at, every(MINUTE_MS, 30), 5000 * at));
  const { causes, usage } = await playKept(`whiskrank-prepare${NO_CELLS}`, functions, arrivals, {
    ...{ policy: 'hashing', warmUpMs: 20 * MINUTE_MS },
    invokers: [{ count: 3, memoryMb: 512 }],
  });
  expect(usage.preparations).toBeGreaterThan(30);
  expect(causes.filter((cause) => cause === 'elsewhere').length).toBeLessThan(5);
});
