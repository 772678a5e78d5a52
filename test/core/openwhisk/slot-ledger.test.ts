import { SlotLedger } from '../../../core/openwhisk/slot-ledger';
import { anAction } from '../../support/cluster';

test.each([
  [1, [256, 512, 768, 1024, 768, 512, 256, 0]],
  [3, [256, 256, 256, 512, 256, 256, 256, 0]],
])('reserves memory once for every %i calls', (maxConcurrent, expectedMb) => {
  const ledger = new SlotLedger();
  const action = anAction('guest/hello', { maxConcurrent });
  const reservedMb = expectedMb.map((_, step) => {
    if (step < 4) ledger.reserve(action);
    else ledger.release(action);
    return ledger.reservedMb;
  });
  expect(reservedMb).toEqual(expectedMb);
});
