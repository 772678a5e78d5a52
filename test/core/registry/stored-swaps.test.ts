import { orderFor } from '../../../core/protocol/swap';
import { orderUnder } from '../../../core/registry/stored-swaps';

const stored = (replaces, name, network = null) => ({ v: 1, replaces, name, network });

test('a swap that was made under the earlier default holds under the present one', () => {
  expect(orderUnder('whiskrank-hold', stored('whiskrank', 'hiku'))).toEqual(
    orderFor('whiskrank-hold', 'hiku'),
  );
});

test('an order to go back to the earlier default goes back to the present one', () => {
  expect(orderUnder('whiskrank-hold', stored('whiskrank', 'whiskrank'))).toEqual(
    orderFor('whiskrank-hold', 'whiskrank-hold'),
  );
});

test('it also holds for an operator who keeps the earlier default by name', () => {
  const order = stored('whiskrank', 'hiku');
  expect(orderUnder('whiskrank', order)).toBe(order);
});

test.each([
  ['round-robin', stored('whiskrank', 'hiku')],
  ['whiskrank-hold', stored('greedy', 'hiku')],
  ['whiskrank-hold', orderFor('whiskrank', 'hiku')],
])('a change of the variable to %s ends a swap', (configured, order) => {
  expect(orderUnder(configured, order)).toBeUndefined();
});

test("the earlier weights with holding do not pass for today's default", () => {
  const network = { onnxBase64: 'AAAA', holds: true };
  expect(orderUnder('whiskrank-hold', stored('whiskrank', 'whiskrank-hold', network))).toEqual(
    orderFor('whiskrank-hold', 'whiskrank-44-hold', network),
  );
});
