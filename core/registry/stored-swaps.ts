import { orderFor, type SwapOrder } from '../protocol/swap';
import { DEFAULT_POLICY } from './policies';

/** What an agent without `WHISKRANK_POLICY` ran when orders had no `revision`. */
const FIRST_DEFAULT_POLICY = 'whiskrank';

/**
 * The order as it holds for an agent whose `WHISKRANK_POLICY` comes to `configured`, or undefined if
 * it was made under another. An upgrade that changes the default is no change of that variable.
 */
export function orderUnder(configured: string, order?: SwapOrder): SwapOrder | undefined {
  if (!order || order.replaces === configured) return order;
  const wasOfDefault = order.revision === undefined && order.replaces === FIRST_DEFAULT_POLICY;
  if (!wasOfDefault || configured !== DEFAULT_POLICY) return undefined;
  // An order that names today's default carries that release's weights, which have another name now.
  const ofNetwork = order.name === DEFAULT_POLICY ? 'whiskrank-44-hold' : order.name;
  const ofRule = order.name === order.replaces ? configured : order.name;
  const name = order.network ? ofNetwork : ofRule;
  return { ...order, ...orderFor(configured, name, order.network) };
}
