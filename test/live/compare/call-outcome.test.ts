import { outcomeOf } from '../../../live/compare/call-outcome';

const context = { activation: undefined, sentAtMs: 1_000_000, warmRunMs: 100, timeoutMs: 500 };
const ran = { waitMs: 40, durationMs: 510 };

test.each([
  ['a throttle', '429', undefined, { failure: 'refused', fctMs: 60_100 }],
  ['no invoker', '503', undefined, { failure: 'refused', fctMs: 60_100 }],
  ['no record', 'no-record', undefined, { failure: 'lost', fctMs: 60_100 }],
  [
    "65 s in FPC's queue",
    'system-error',
    { startMs: 1_065_000, durationMs: 0 },
    { failure: 'dropped', fctMs: 65_000 },
  ],
  ["an invoker's error", 'system-error', ran, { failure: 'lost', fctMs: 60_100, waitMs: 40 }],
  ['a slowed run', 'developer-error', ran, { failure: 'timeout', fctMs: 60_100 }],
])('%s is a failed call', (_, reason, activation, expected) => {
  const record = { outcome: 'failed', reason };
  expect(outcomeOf(record, { ...context, activation })).toMatchObject(expected);
});

test('a call that is longer than its limit by itself is no failure of the platform', () => {
  const record = { outcome: 'failed', reason: 'developer-error' };
  expect(outcomeOf(record, { ...context, activation: ran, warmRunMs: 900 })).toEqual({
    ...{ fctMs: 550, waitMs: 40, initMs: 0, cold: false },
    isActionError: true,
  });
});

test.each(['401', '404', 'not-sent', 'no-answer', 'unreadable', 'developer-error'])(
  '%s shows a broken testbed',
  (reason) => {
    const activation = { waitMs: 40, durationMs: 10 };
    expect(outcomeOf({ outcome: 'failed', reason }, { ...context, activation })).toBeUndefined();
  },
);

test('a call that ran and has no record is no loss of the scheduler', () => {
  const record = { outcome: 'lost', reason: 'no-record' };
  expect(outcomeOf(record, { ...context, hasRun: true })).toBeUndefined();
});
