import { segmentsOf } from '../../../training/logs/segments';
import { Usage } from '../../../training/logs/usage';
import { aDecision, anOutcome } from './fixtures';

const [decision, outcome] = [aDecision(0), anOutcome(0)];

test('a long log comes in segments while it is read, with late outcomes joined', async () => {
  let read = 0;
  function* records() {
    for (; read < 25_000; read++) {
      if (read < 20_000) yield { ...decision, callId: `${read}` };
      if (read >= 5000) yield { ...outcome, callId: `${read - 5000}` };
    }
  }
  const usage = new Usage();
  let joined = 0;
  for await (const segment of segmentsOf(records(), usage)) {
    expect(read - 5000 - joined).toBeLessThanOrEqual(8000);
    joined += segment.filter((call) => call.decision.callId === call.outcome.callId).length;
  }
  expect([joined, usage.decisions]).toEqual([20_000, 0]);
});

test('decisions whose outcomes never come are given up before the log ends', async () => {
  const usage = new Usage();
  let givenUpEarly;
  function* records() {
    for (let call = 0; call < 50_000; call++) yield { ...decision, callId: `${call}` };
    givenUpEarly = usage.leftOut['no-outcome'];
  }
  expect((await segmentsOf(records(), usage).next()).done).toBe(true);
  expect([givenUpEarly, usage.leftOut['no-outcome']]).toEqual([20_000, 50_000]);
});
