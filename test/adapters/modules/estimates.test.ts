import { loadScenario } from '../../../library';
import { outcomesOf } from '../../support/modules';

// A module is on equal footing if it can restate a built-in rule, and get each of its results.
const earliestFinishHold = {
  ...{ version: 1, holds: true, prefersUsualPlace: true },
  createPolicy: () => (request, estimates) => {
    const { candidates, holding } = request;
    const { runMs, startMs } = estimates.demand();
    const scores = candidates.map((invoker) => {
      const { ownMs, causedMs, warm } = estimates.placement(invoker);
      return -(ownMs + 4 * causedMs + (warm ? 0 : 16 * startMs));
    });
    const best = candidates[scores.indexOf(Math.max(...scores))];
    if (!holding?.leftMs || best.warmSlots > 0) return scores;
    const { ownMs, causedMs } = estimates.placement(best);
    const { firstMs, lastMs } = estimates.warmWait();
    return { scores, hold: firstMs < holding.leftMs && lastMs < 0.5 * (ownMs - runMs + causedMs) };
  },
};

const hashing = {
  version: 1,
  createPolicy:
    ({ random }) =>
    ({ candidates }, estimates) =>
      candidates.map((one) => (one.hasRoom ? 1000 - estimates.invoker(one).stockRank : -random())),
};

const scoring = (score, exports = {}) => ({
  name: 'mine',
  policy: { version: 1, createPolicy: () => score, ...exports },
});
const evenly = ({ candidates }) => candidates.map(({ callsInFlight }) => -callsInFlight);
let paper;

beforeAll(async () => {
  // The built-in `hashing` stands for stock, and so is not charged for the plugin.
  paper = await loadScenario('paper', { set: { 'platform.pluginMs': 0 } });
});

test.each([
  ['earliest-finish-hold', earliestFinishHold],
  ['hashing', hashing],
])('a module that restates %s gets its results', async (rule, policy) => {
  const { calls } = await paper.run({ name: 'mine', policy });
  expect(outcomesOf(calls)).toEqual(outcomesOf((await paper.run(rule)).calls));
  expect(calls.some(({ heldMs }) => heldMs > 0)).toBe(rule.endsWith('-hold'));
});

test("the prospects are those that the network's inputs are made of", async () => {
  const regrets = [];
  const score = (request, estimates) => {
    const prospects = request.candidates.map(estimates.prospect);
    const leastMs = Math.min(...prospects.map(({ costMs }) => costMs));
    const rows = estimates.features('whiskrank-50');
    prospects.forEach(({ costMs, doubtMs }, row) =>
      regrets.push([Math.log1p((costMs - leastMs) / doubtMs), rows[50 * row + 44]]),
    );
    return evenly(request);
  };
  await paper.run(scoring(score));
  expect(regrets.some(([own]) => own > 1)).toBe(true);
  expect(regrets.filter(([own, input]) => !(Math.abs(own - input) < 1e-4))).toEqual([]);
});

test('a module hears of each completion as it was', async () => {
  const heard = new Map();
  const onCompleted = (call) => heard.set(call.callId, call);
  const { calls } = await paper.run(scoring({ score: evenly, onCompleted }));
  expect(heard.size).toBe(calls.length);
  for (const { callId, invoker, cold, fctMs } of calls) {
    expect(heard.get(callId)).toMatchObject({ invoker, cold, failed: false });
    expect(Math.abs(heard.get(callId).completionMs - fctMs)).toBeLessThan(20);
  }
});

test('estimates that would be wrong are refused', async () => {
  let earlier;
  const late = (request, estimates) => ((earlier ??= estimates).demand(), evenly(request));
  await expect(paper.run(scoring(late))).rejects.toThrow(/only during their own decision/);
  const blind = scoring((_, estimates) => estimates.demand(), { readsSamples: false });
  await expect(paper.run(blind)).rejects.toThrow(/readsSamples is false/);
  const stranger = scoring((_, estimates) => estimates.placement({ id: 77 }));
  await expect(paper.run(stranger)).rejects.toThrow(/candidates \(got \{ id: 77 \}\)/);
});

test('a failure of onCompleted, or a hold without `holds`, stops the run with its reason', async () => {
  const onCompleted = () => Promise.reject(new Error('late'));
  await expect(paper.run(scoring({ score: evenly, onCompleted }))).rejects.toThrow(
    /onCompleted must give its result at once/,
  );
  const holder = scoring((request) => ({ scores: evenly(request), hold: true }));
  await expect(paper.run(holder)).rejects.toThrow(/`holds` is not true/);
});
