import { KeyRefused } from '../../../adapters/openwhisk/api';
import { CatalogueReader } from '../../../selection/service/catalogue-reader';

test("a good key is not refused because it shared a revoked one's listing", async () => {
  const reader = new CatalogueReader(async () => {}, undefined);
  const revoked = { listActions: () => Promise.reject(new KeyRefused()) };
  const good = { listActions: async () => [] };
  const results = await Promise.allSettled(
    [revoked, good].map((api) => reader.refresh(api, { eager: false })),
  );
  expect(results).toMatchObject([{ reason: { reason: 'bad-key' } }, { status: 'fulfilled' }]);
});
