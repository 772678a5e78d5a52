import { entryOf } from '../../../live/compare/record-runs';

test("OpenWhisk's own schedulers go by their names, and FPC only with its defaults", async () => {
  expect(await entryOf('FPC')).toEqual({ name: 'fpc', contender: 'fpc' });
  expect(await entryOf('stock')).toEqual({ name: 'stock', contender: 'stock' });
  await expect(entryOf('fpc-tuned')).rejects.toThrow('only with its defaults');
  await expect(entryOf('fpc:fraction=1')).rejects.toThrow('only with its defaults');
});

test("a policy has OpenWhisk's own rules for containers, unless it names a keeper", async () => {
  expect((await entryOf('hiku')).contender.trial.containers).toBe('stock');
  expect(await entryOf('Hiku+Knative:windowMs=9000')).toMatchObject({
    name: 'hiku+knative:windowMs=9000',
    contender: { name: 'hiku', trial: { containers: 'knative:windowMs=9000' } },
  });
  await expect(entryOf('stock+whiskrank')).rejects.toThrow('can have no keeper');
  await expect(entryOf('hiku+lru')).rejects.toThrow('unknown keeper of containers "lru"');
});
