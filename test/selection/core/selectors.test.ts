import fc from 'fast-check';
import { bucketScore } from '../../../selection/core/latency-score';
import { SELECTOR_NAMES } from '../../../selection/core/selectors/registry';
import { ACCURATE, aVariant, COLD, QUICK, ScriptedPool, WARM } from './pool';

const PAIR = [aVariant('large', 0.9), aVariant('small', 0.6)];
const usual = (name) => ({ latencyMs: name === 'small' ? 50 : 200 });

function taught(selector = 'whiskrank') {
  const scripted = new ScriptedPool(PAIR, selector);
  scripted.serve(10, ACCURATE, usual);
  scripted.serve(10, QUICK, usual);
  return scripted;
}

test("the thesis's buckets", () => {
  expect([10, 10.1, 90, 1020, 1021].map(bucketScore)).toEqual([1, 8 / 9, 1 - 3 / 9, 1 - 8 / 9, 0]);
});

describe.each(['whiskrank', 'mulambda'])('%s', (selector) => {
  test('follows the weights', () => {
    const scripted = taught(selector);
    expect(scripted.serve(3, ACCURATE, usual)).toEqual(['large', 'large', 'large']);
    expect(scripted.serve(3, QUICK, usual)).toEqual(['small', 'small', 'small']);
  });

  test('believes reported confidence over stated accuracy', () => {
    const names = new ScriptedPool(PAIR, selector).serve(30, ACCURATE, (name) => ({
      latencyMs: 50,
      confidence: name === 'small' ? 0.6 : 0.3,
    }));
    expect(new Set(names.slice(-10))).toEqual(new Set(['small']));
  });
});

describe('whiskrank', () => {
  test('learns a fixed cost and a cost for each unit, and so picks by size', () => {
    const scripted = new ScriptedPool([aVariant('batch'), aVariant('light')]);
    const timed = (name, { size }) => ({ latencyMs: name === 'batch' ? 300 + size : 10 * size });
    const rounds = Array.from({ length: 30 }, () =>
      [2, 400].flatMap((size) => scripted.serve(1, { ...QUICK, size }, timed)),
    );
    expect(rounds.slice(-5)).toEqual(Array(5).fill(['light', 'batch']));
  });

  test('spreads a burst before any call shows in the cluster, where mulambda herds', () => {
    const burst = (selector) => {
      const scripted = taught(selector);
      return new Set(Array.from({ length: 20 }, () => scripted.select(QUICK).candidate)).size;
    };
    expect([burst('whiskrank'), burst('mulambda')]).toEqual([2, 1]);
  });

  test('forgets selections that were never invoked', () => {
    const scripted = taught();
    for (let call = 0; call < 20; call++) scripted.select(QUICK);
    scripted.nowMs += 6000;
    expect(scripted.select(QUICK)).toMatchObject({ load: 0 });
  });

  test("avoids a variant that others' calls keep busy", () => {
    const scripted = taught();
    scripted.loads = { small: { ...WARM, callsInFlight: 10 } };
    expect(scripted.serve(1, QUICK, usual)).toEqual(['large']);
  });

  test('pays for a cold start only once going without has cost as much, later if it must queue', () => {
    const callsUntilStart = (queueMs) => {
      const scripted = taught();
      scripted.loads = { small: { ...COLD, queueMs } };
      return scripted.serve(30, QUICK, usual).indexOf('small');
    };
    expect(callsUntilStart(0)).toBeGreaterThan(0);
    expect(callsUntilStart(5000)).toBeGreaterThan(callsUntilStart(0));
  });

  test('does not take a slow first call for a slow model', () => {
    const scripted = new ScriptedPool(PAIR);
    const started = new Set();
    const names = scripted.serve(12, QUICK, (name) => {
      const cold = !started.has(name);
      started.add(name);
      return cold ? { latencyMs: name === 'small' ? 9000 : 1000, cold } : usual(name);
    });
    expect(names.at(-1)).toBe('small');
  });

  test('leaves a variant that fails, and tries it again later', () => {
    const scripted = taught();
    const failing = (name) => ({ ...usual(name), outcome: name === 'small' ? 'failed' : 'ok' });
    expect(scripted.serve(200, QUICK, failing).filter((name) => name === 'small')).toHaveLength(7);
    scripted.nowMs += 60_000;
    expect(scripted.serve(2, QUICK, usual)).toEqual(['small', 'small']);
  });

  test('one bad input costs the best variant one call', () => {
    const scripted = new ScriptedPool(PAIR);
    scripted.serve(1, ACCURATE, () => ({ latencyMs: 1, outcome: 'failed' }));
    expect(scripted.serve(3, ACCURATE, usual)).toEqual(['small', 'large', 'large']);
  });

  test('a burst that cares only for accuracy is not spread', () => {
    const scripted = new ScriptedPool(PAIR);
    const names = Array.from(
      { length: 50 },
      () => scripted.select(ACCURATE).candidate.variant.name,
    );
    expect(new Set(names)).toEqual(new Set(['large']));
  });

  test('returns to a variant that was slow for a while, where mulambda never does', () => {
    const lastChoice = (selector) => {
      const scripted = taught(selector);
      scripted.serve(30, QUICK, (name) => ({ latencyMs: name === 'small' ? 600 : 200 }));
      return scripted.serve(10_000, QUICK, usual).at(-1);
    };
    expect([lastChoice('whiskrank'), lastChoice('mulambda')]).toEqual(['small', 'large']);
  });
});

test.each(['whiskrank', 'lowest-network-delay'])('%s knows what is near each client', (name) => {
  const scripted = new ScriptedPool([aVariant('east'), aVariant('west')], name);
  for (const client of ['east', 'west']) {
    const timed = (variant) => ({ runMs: 50, latencyMs: variant === client ? 55 : 150 });
    expect(scripted.serve(10, { ...QUICK, client }, timed).at(-1)).toBe(client);
  }
});

test('lowest-network-delay takes turns among those that it cannot measure', () => {
  const names = new ScriptedPool(PAIR, 'lowest-network-delay').serve(3, {}, usual);
  expect(names).toEqual(['large', 'small', 'large']);
});

test('round-robin takes turns for each task', () => {
  const others = ['x', 'y'].map((name) => aVariant(name, 1, { task: 'other' }));
  const scripted = new ScriptedPool([...PAIR, ...others], 'round-robin');
  const tasks = ['classify', 'other', 'classify', 'other'];
  const names = tasks.flatMap((task) => scripted.serve(1, { task }, usual));
  expect(names).toEqual(['large', 'x', 'small', 'y']);
});

test('no selector breaks a criterion, and no feedback leaves a figure that cannot be saved', () => {
  const share = fc.double({ min: 0, max: 1, noNaN: true });
  const ms = fc.double({ min: 0, max: 3_600_000, noNaN: true });
  const step = fc.record({
    minAccuracy: fc.constantFrom(0, 0.7),
    size: fc.double({ min: 1e-6, max: 1e12, noNaN: true }),
    load: fc.nat(5000),
    feedback: fc.record({ latencyMs: ms, runMs: ms, cold: fc.boolean(), confidence: share }),
  });
  const property = fc.property(
    fc.constantFrom(...SELECTOR_NAMES),
    fc.array(step, { maxLength: 40 }),
    (selector, steps) => {
      const scripted = new ScriptedPool([...PAIR, aVariant('zero', 0)], selector);
      for (const { minAccuracy, size, load, feedback } of steps) {
        scripted.loads = { large: { ...WARM, callsInFlight: load } };
        const [name] = scripted.serve(1, { minAccuracy, size }, () => feedback);
        const { variant, figures } = scripted.pool.get(name);
        expect(variant.statedAccuracy).toBeGreaterThanOrEqual(minAccuracy);
        expect(JSON.stringify(figures)).not.toContain('null');
      }
    },
  );
  fc.assert(property, { seed: 9, numRuns: 200 });
});
