import { emptyFigures, MAX_CLIENTS, noteNetwork } from '../../../selection/core/figures';
import { catalogueOf } from '../../../selection/core/variant';
import { aVariant, ScriptedPool } from './pool';

const listed = (name, annotations) => ({ name, memoryMb: 256, updatedMs: 1, annotations });

test('a bad annotation leaves out its action alone, and says why', () => {
  const { variants, ignored } = catalogueOf([
    listed('plain', { exec: 'nodejs:20' }),
    listed('percent', { 'whiskrank-task': 'classify', 'whiskrank-accuracy': 76 }),
    listed('good', { 'whiskrank-task': ' Classify', 'whiskrank-accuracy': 0.8 }),
  ]);
  expect(variants).toEqual([aVariant('good')]);
  const reason = 'annotations: whiskrank-accuracy: expected a number from 0 to 1 (got 76)';
  expect(ignored).toEqual([{ action: 'percent', reason }]);
});

test.each([
  [{ task: 'translate' }, 'task', 'no variant has the task "translate"; on offer: "classify"'],
  [{ input: 'png' }, 'input', 'on offer: "jpeg", "text"'],
  [{ input: 'text', output: 'label' }, 'output', 'no action is annotated with one'],
  [{ input: 'TEXT', minAccuracy: 0.7 }, 'minAccuracy', 'the best stated is 0.6'],
])('%j fails on the criterion %s', (ask, criterion, text) => {
  const scripted = new ScriptedPool([
    aVariant('a', 0.9, { input: 'jpeg', output: 'label' }),
    aVariant('b', 0.6, { input: 'text' }),
  ]);
  expect(() => scripted.select(ask)).toThrow(
    expect.objectContaining({ criterion, message: expect.stringContaining(text) }),
  );
});

test('an update forgets what was learned, and late feedback does not bring it back', () => {
  const scripted = new ScriptedPool([aVariant('a')]);
  const { pool } = scripted;
  scripted.serve(2, {}, () => ({ latencyMs: 50 }));
  pool.setVariants([aVariant('a')]);
  expect(pool.get('a').figures.reports).toBeGreaterThan(1);
  const late = scripted.select();
  pool.setVariants([aVariant('a', 0.8, { updatedMs: 2 })]);
  expect(pool.report(late, { outcome: 'ok', latencyMs: 50 }, 0)).toBe(false);
  expect(pool.get('a').figures).toEqual(emptyFigures(2));
});

test('a variant reported gone is hidden, and keeps its figures if it is still listed', () => {
  const variants = [aVariant('a', 0.9), aVariant('b', 0.1)];
  const scripted = new ScriptedPool(variants);
  scripted.serve(1, {}, () => ({ latencyMs: 50, cold: false }));
  expect(scripted.serve(2, {}, () => ({ latencyMs: 0, outcome: 'gone' }))).toEqual(['a', 'b']);
  expect(scripted.pool.setVariants([variants[0]])).toEqual(['b']);
  expect(scripted.select().candidate.figures.warm.meanMs).toBe(50);
});

test('only the latest clients are kept', () => {
  const figures = emptyFigures(1);
  for (let client = 0; client < 100; client++) noteNetwork(figures, `${client}`, client);
  expect(figures.networks).toHaveLength(MAX_CLIENTS);
  expect(figures.networks.at(-1)).toEqual({ client: '99', delayMs: 99 });
});
