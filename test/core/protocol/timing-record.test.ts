import { timingFromUserEvent } from '../../../core/protocol/timing-record';

const body = {
  activationId: 'abc',
  name: 'guest/hello',
  statusCode: 0,
  duration: 299,
  initTime: 283,
  waitTime: 857,
};
const event = { eventType: 'Activation', source: 'invoker12', body };
const read = (value) => timingFromUserEvent(JSON.stringify(value));

test('separates the run from the initialisation, and names the invoker', () => {
  expect(read(event)).toMatchObject({ invoker: 12, waitMs: 857, initMs: 283, runMs: 16 });
});

test('takes a wait that clock skew made negative as none', () => {
  expect(read({ ...event, body: { ...body, waitTime: -40 } }).waitMs).toBe(0);
});

test("ignores metrics, a sequence's own event and other text", () => {
  expect(read({ ...event, eventType: 'Metric', body: { metricValue: 1 } })).toBeUndefined();
  expect(read({ ...event, source: 'controller0' })).toBeUndefined();
  expect(timingFromUserEvent('{"cut off')).toBeUndefined();
});
