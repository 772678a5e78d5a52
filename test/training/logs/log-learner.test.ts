import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { modelOf } from '../../../adapters/onnx/model-file';
import { WHISKRANK_FEATURES } from '../../../core/features/whiskrank-features';
import { Random } from '../../../lib/random';
import { LogLearner } from '../../../training/logs/log-learner';
import { Mlp } from '../../../training/network/mlp';
import { scratchFolder } from '../../support/cli';
import { aDecision, anOutcome, FEATURES, logOf } from './fixtures';

const scratch = scratchFolder();
let files = 0;

/** A linear network, whose preference for the warm candidate starts at `preference`. */
async function learnFrom(text: string, preference = 0) {
  const path = join(scratch, `${files++}.jsonl`);
  writeFileSync(path, text);
  const mlp = new Mlp(WHISKRANK_FEATURES.featureNames.length, []);
  mlp.parameters[0] = preference;
  const learner = await LogLearner.create({ featureSet: WHISKRANK_FEATURES, mlp });
  const { usage } = await learner.learn([path], 1);
  const [warm, cold] = await (await modelOf(learner.model(1).onnx)).scorer.score(FEATURES, 2);
  return { usage, preference: warm - cold };
}

function calls(count: number, outcomeOf = anOutcome) {
  const random = new Random(1);
  return Array.from({ length: count }, (_, call) => {
    const invoker = random.index(2);
    return [aDecision(call, invoker), outcomeOf(call, invoker)];
  }).flat();
}

test('it learns to prefer whichever invoker leaves fewer calls in flight', async () => {
  const reversed = (call, invoker) => anOutcome(call, 1 - invoker, { invoker });
  expect((await learnFrom(logOf(calls(600)))).preference).toBeGreaterThan(0.005);
  expect((await learnFrom(logOf(calls(600, reversed)))).preference).toBeLessThan(-0.005);
});

test('each decision that must not teach is left out, with its reason', async () => {
  const health = { action: 'whisk.system/invokerHealthTestAction0' };
  const cases = [
    [{}, {}],
    [{ shadow: true }, { fallback: 'shadow' }],
    [{}, { fallback: 'timeout' }],
    [{}, { invoker: 1 }],
    [{}, { outcome: 'system-error' }],
    [health, health],
    [{ featureSet: null, features: null }, {}],
    [{ exploration: undefined, probability: undefined }, {}],
    [{ candidates: [0] }, {}],
    [{ features: 'AAAA' }, {}],
    [{ scores: [9, 0] }, {}],
    [{}, { callId: 'of no decision' }],
  ];
  const records = cases.flatMap(([ofDecision, ofOutcome], call) => [
    aDecision(call, 0, ofDecision),
    anOutcome(call, 0, ofOutcome),
  ]);
  const { usage } = await learnFrom(logOf(records));
  expect([usage.usable, usage.decisions]).toEqual([1, cases.length]);
  expect(Object.keys(usage.leftOut).sort()).toEqual([
    ...['damaged', 'fallback', 'health-test', 'no-choice', 'no-outcome', 'not-explored'],
    ...['other-inputs', 'overridden', 'shadow', 'system-error', 'too-far'],
  ]);
});

test('doubled, cut-off and foreign lines, a BOM and CRLF change nothing but the counts', async () => {
  const records = calls(200);
  const cutOff = JSON.stringify(aDecision(999)).slice(0, 300);
  const messy = ['A title', ...records, '', ...records.slice(0, 7), { v: 2 }, cutOff];
  const clean = await learnFrom(logOf(records));
  const { usage, preference } = await learnFrom(`\ufeff${logOf(messy).replaceAll('\n', '\r\n')}`);
  expect(preference).toBe(clean.preference);
  expect(usage.skippedLines).toEqual({ doubled: 7, unreadable: 2, 'other-version': 1 });
});

test('records in any order are joined', async () => {
  const { usage } = await learnFrom(logOf(calls(200).reverse()));
  expect([usage.usable, usage.decisions]).toEqual([200, 200]);
});

test('a choice that was seldom explored weighs as much more', async () => {
  // The logged network took the slow invoker nine times in ten; ours would take each half the time.
  const records = Array.from({ length: 100 }, (_, call) => {
    const invoker = call % 10 === 0 ? 0 : 1;
    const chances = { scores: [0, Math.log(9)], probability: invoker ? 0.9 : 0.1 };
    return [aDecision(call, invoker, chances), anOutcome(call, invoker)];
  });
  const { usage } = await learnFrom(logOf(records.flat()));
  expect(usage.effectiveDecisions).toBe(Math.round(100 ** 2 / (10 * 5 ** 2 + 90 * (5 / 9) ** 2)));
});

test('decisions that were seldom drawn are worth no more than the draws', async () => {
  const greedy = { exploration: 0.01, probability: 0.995 };
  const records = Array.from({ length: 300 }, (_, call) => [
    aDecision(call, 0, greedy),
    anOutcome(call),
  ]);
  expect((await learnFrom(logOf(records.flat()))).usage.effectiveDecisions).toBe(3);
});

test('logs of a policy far from the model teach it nothing, and say so', async () => {
  const { usage, preference } = await learnFrom(logOf(calls(50)), -8);
  expect(preference).toBe(-8);
  expect(usage.isTooFar).toBe(true);
  expect(usage.divergence).toBeCloseTo(4 - Math.LN2, 2);
});
