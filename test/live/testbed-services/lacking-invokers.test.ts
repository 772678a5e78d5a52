import { lackingInvokers } from '../../../live/testbed-services/lacking-invokers';
import { serveListings } from '../../testbed/kubernetes/listing-server';

const lack = (replicas, isMending = false) => ({
  problem: `${2 - replicas.length} of 2 invokers are healthy`,
  service: 'invoker',
  replicas,
  isMending,
});

test.each([
  ['both are up', { 'invoker0/a': 'up', 'invoker1/a': 'up', invoker2: 'down' }, undefined],
  ['one is unhealthy', { 'invoker0/a': 'unhealthy', 'invoker1/a': 'up' }, lack([1])],
  ['a worker is up in place of one', { 'invoker0/a': 'up', 'invoker10/w': 'up' }, lack([2])],
  ['one has lost calls', { 'invoker0/a': 'up', 'invoker1/a': 'unresponsive' }, lack([2], true)],
  ['the other is down too', { invoker0: 'down', 'invoker1/a': 'unresponsive' }, lack([1, 2])],
  ['the controller gives no list', null, lack([1, 2])],
])('what two invokers lack when %s', async (_title, listing, expected) => {
  const controller = await serveListings([listing]);
  try {
    expect(await lackingInvokers(controller.url, 2)).toEqual(expected);
  } finally {
    controller.stop();
  }
});
