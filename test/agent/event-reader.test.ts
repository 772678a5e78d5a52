import { EventReader } from '../../agent/event-reader';
import vectors from '../vectors/protocol.json';

const { arrived, arrivedWithQos, invokers } = vectors.fromControllerWithWishes;

test('keeps the wishes of each call, and shares an action only between equal ones', () => {
  const reader = new EventReader();
  const events = [arrived, arrived, arrivedWithQos, invokers];
  const read = events.map((event) => reader.read(JSON.stringify(event)));
  expect(read).toEqual(events);
  expect(read[1].action).toBe(read[0].action);
});
