import fc from 'fast-check';
import { CallSlots, NO_SLOT } from '../../../agent/monitoring/call-slots';
import { explain } from '../../../agent/monitoring/explanation';
import { RecentCalls } from '../../../agent/monitoring/recent-calls';
import { HEURISTICS } from '../../../core/registry/policies';
import { TrackedCall } from '../../../core/view/tracked-call';
import { Random } from '../../../lib/random';
import { anAction, ScriptedCluster } from '../../support/cluster';

function aCall(callId, fields = {}, action = anAction()) {
  return Object.assign(new TrackedCall(callId, '0', action, 1, 1000, Infinity), fields);
}

const ended = { acknowledgement: 'ok', completedAtMs: 1250 };
const timing = { waitMs: 1, initMs: 200, runMs: 30, statusCode: 0 };

test('the ring finds exactly its latest ids, whatever collides', () => {
  const ids = fc.uniqueArray(fc.string({ maxLength: 4 }), { maxLength: 60, size: 'max' });
  fc.assert(
    fc.property(ids, fc.integer({ min: 1, max: 9 }), (callIds, capacity) => {
      const slots = new CallSlots(capacity);
      const given = callIds.map((id) => slots.add(id));
      expect(callIds.map((id) => slots.find(id))).toEqual(
        given.map((slot, at) => (at >= callIds.length - capacity ? slot : NO_SLOT)),
      );
      expect(slots.latest(99).map((slot) => slots.idAt(slot))).toEqual(
        callIds.slice(-capacity).reverse(),
      );
    }),
  );
});

test('a slot keeps nothing of its last call, and late news of that call is ignored', async () => {
  const calls = new RecentCalls(1);
  const policy = HEURISTICS.find(({ name }) => name === 'greedy');
  const command = await new ScriptedCluster(undefined, policy.create(new Random(1))).ask();
  const old = aCall(command.arrival.callId, { ...ended, timing, fallback: 'timeout' });
  calls.onDecision(command, policy, 0.1);
  calls.onPlaced(old);
  calls.onSettled(old);
  calls.onPlaced(aCall('new'));
  calls.onSettled(old);
  expect(calls.latest(5)).toMatchObject([
    { id: 'new', decision: null, placement: { fallback: null }, ending: null },
  ]);
  calls.onSettled(aCall('new', ended));
  expect(calls.find('new').ending).toMatchObject({ completionMs: 250, timing: null });
});

test('a long name is cut short, and a long id is still found', () => {
  const calls = new RecentCalls(2);
  calls.onPlaced(aCall('i'.repeat(256), {}, anAction('é'.repeat(5000))));
  expect(calls.find('i'.repeat(256)).action).toBe(`${'é'.repeat(160)}…`);
});

test.each([
  [{ timing }, "It started cold, against the agent's guess, and completed in 250 ms."],
  [{ timing: { ...timing, statusCode: 1 } }, 'ended with an application error after 250 ms.'],
  [{ guessedCold: true }, 'It completed in 250 ms, probably from a cold start.'],
  [{ acknowledgement: 'forced' }, 'The controller gave up waiting for it after 250 ms.'],
  [{ fallback: 'constructor' }, 'because the plugin gave the reason "constructor".'],
])('%j is put into words', (fields, words) => {
  const calls = new RecentCalls(2);
  const call = aCall('call', { ...ended, ...fields });
  calls.onPlaced(call);
  calls.onSettled(call);
  expect(explain(calls.find('call'))).toContain(words);
});

test.each([true, false])('a win of the usual place is told as such: %s', async (isUsualPlace) => {
  const calls = new RecentCalls(1);
  const policy = HEURISTICS.find(({ name }) => name === 'greedy');
  const command = await new ScriptedCluster(undefined, policy.create(new Random(1))).ask();
  const snapshots = [0, 1].map((score) => ({
    score,
    warmSlots: 0,
    callsInFlight: 0,
    unreservedMb: 0,
  }));
  const scoring = { ...command.scoring, isUsualPlace };
  calls.onDecision({ ...command, snapshots, scoring }, policy, 0.1);
  expect(explain(calls.find(command.arrival.callId)).includes('usual place')).toBe(isUsualPlace);
});
