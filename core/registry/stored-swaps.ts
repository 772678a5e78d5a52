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
  const isOwnPolicy = order.name === order.replaces && !order.network;
  const name = isOwnPolicy ? configured : order.name;
  return { ...order, ...orderFor(configured, name, order.network) };
}
