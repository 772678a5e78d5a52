import { entryOf } from '../../../live/compare/record-runs';

test("OpenWhisk's own schedulers go by their names, and FPC only with its defaults", async () => {
  expect(await entryOf('FPC')).toEqual({ name: 'fpc', contender: 'fpc' });
  expect(await entryOf('stock')).toEqual({ name: 'stock', contender: 'stock' });
  await expect(entryOf('fpc-tuned')).rejects.toThrow('only with its defaults');
  await expect(entryOf('fpc:fraction=1')).rejects.toThrow('only with its defaults');
});
