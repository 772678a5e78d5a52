import { resolvePolicy } from '../../adapters/policies/resolve-policy';
import { Random } from '../../lib/random';
import { mean } from '../../lib/statistics';
import { aFunction, play } from '../support/played-calls';

const MAX_HOLD_MS = 5000;
const SHORT_FUNCTIONS = 12;
/** Short functions are offered a place first, so the last two are those that could starve. */
const FUNCTIONS = [
  ...Array.from({ length: SHORT_FUNCTIONS }, (_, index) =>
    aFunction(`short-${index}`, { runMs: 100 + 10 * index, variation: 0.2, caller: 'busy' }),
  ),
  aFunction('middle', { runMs: 1000, variation: 0.2, caller: 'quiet' }),
  aFunction('long', { runMs: 3000, variation: 0.2, caller: 'quiet' }),
];

/** For a minute, the calls bring one and a half times the work that the 12 cores can do. */
function overload(seed) {
  const random = new Random(seed, 'overload');
  const arrivals = [];
  for (let atMs = 0; atMs < 60_000; atMs += random.exponential(16)) {
    const share = random.uniform();
    const rare = share < 0.03 ? SHORT_FUNCTIONS + 1 : SHORT_FUNCTIONS;
    arrivals.push([atMs, share < 0.08 ? rare : random.index(SHORT_FUNCTIONS)]);
  }
  return arrivals;
}

/** Also finds the longest that a held call waited without the policy being asked about its action. */
async function playOverloaded(name, seed) {
  const definition = await resolvePolicy(name);
  const askedAtMs = new Map();
  let longestUnaskedMs = 0;
  const create = (random) => {
    const policy = definition.create(random);
    const score = (request) => {
      const { action, holding, nowMs } = request;
      const unaskedMs = Math.min(holding?.heldMs ?? 0, nowMs - (askedAtMs.get(action.name) ?? 0));
      longestUnaskedMs = Math.max(longestUnaskedMs, unaskedMs);
      askedAtMs.set(action.name, nowMs);
      return policy.score(request);
    };
    return { ...policy, score };
  };
  const { results } = await play({ ...definition, create }, FUNCTIONS, overload(seed), {
    invokers: [{ count: 6, cores: 2, memoryMb: 1024 }],
    platform: { startingProfiles: true, maxHoldMs: MAX_HOLD_MS },
    seed,
  });
  return { results, longestUnaskedMs };
}

function meanMsOf(results, caller) {
  const names = FUNCTIONS.filter((spec) => spec.caller === caller).map(({ name }) => name);
  const own = results.filter(({ functionName }) => names.includes(functionName));
  return mean(own.map(({ fctMs }) => fctMs));
}

describe.each([
  ['hiku-hold', 'hiku'],
  ['whiskrank-hold', 'whiskrank'],
])('under lasting overload, %s', (holding, plain) => {
  test.each([1, 2, 3])(
    'starves no call, and is no worse than not holding (seed %i)',
    async (seed) => {
      const { results, longestUnaskedMs } = await playOverloaded(holding, seed);
      expect(results.filter(({ failure }) => !failure)).toHaveLength(overload(seed).length);
      const longestHoldMs = Math.max(...results.map(({ heldMs }) => heldMs));
      expect(longestHoldMs).toBeGreaterThan(0);
      expect(longestHoldMs).toBeLessThan(MAX_HOLD_MS);
      // A second until it counts as passed over, then a timer, which may use up its releases first.
      expect(longestUnaskedMs).toBeLessThanOrEqual(3000);

      const without = (await playOverloaded(plain, seed)).results;
      for (const caller of ['busy', 'quiet']) {
        expect(meanMsOf(results, caller) / meanMsOf(without, caller)).toBeLessThan(1.03);
      }
    },
  );
});
