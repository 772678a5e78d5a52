import fc from 'fast-check';
import { jsonInTurns } from '../../agent/json-in-turns';

test('writes what JSON.stringify does', () => {
  const list = fc.array(fc.jsonValue({ maxDepth: 2 }), { maxLength: 100, size: 'max' });
  const property = fc.asyncProperty(
    fc.dictionary(fc.string(), fc.option(fc.tuple(list), { nil: undefined })),
    async (value) => {
      expect((await jsonInTurns(value)).toString()).toBe(JSON.stringify(value));
    },
  );
  return fc.assert(property, { seed: 1, numRuns: 20 });
});

test('lets other work run again and again while it writes a long list', async () => {
  let turns = 0;
  const counting = setInterval(() => turns++, 1);
  await jsonInTurns({ calls: Array.from({ length: 500_000 }, (_, id) => ({ id })) });
  clearInterval(counting);
  expect(turns).toBeGreaterThan(2);
});
