import type { EventOf } from '../../../core/protocol/events';
import type { InvokerRegistry } from '../../../core/view/invoker-registry';
import type { InvokerView } from '../../../core/view/invoker-view';
import { Random } from '../../../lib/random';
import type { SimulatedCluster } from '../../cluster/simulated-cluster';

/**
 * OpenWhisk's own algorithm, as the plugin runs it for a call that the agent declines. It follows
 * required tags and no preference, and knows nothing of the invokers that the agent avoids.
 */
export class StockFallback {
  private readonly random = new Random('fallback');

  /** `books` stands for the controller's pools and slots, since the view is told of every change. */
  constructor(
    private readonly cluster: SimulatedCluster,
    private readonly books: Pick<InvokerRegistry, 'groupFor'>,
  ) {}

  /** Undefined if no invoker that the call may use is up and large enough. */
  invokerFor({ controller, action }: EventOf<'arrived'>): number | undefined {
    const { members, probeOrder } = this.books.groupFor(controller, action);
    const ranks = probeOrder.ranksFor(action);
    const probed = new Array<InvokerView>(members.length);
    members.forEach((invoker, position) => (probed[ranks[position]!] = invoker));
    const usable = probed.filter(
      ({ id, memoryMb }) =>
        this.cluster.invokers[id]!.status === 'up' && memoryMb >= action.memoryMb,
    );
    if (usable.length === 0) return undefined;
    const withRoom = usable.find((invoker) => invoker.hasRoomFor(action));
    return (withRoom ?? usable[this.random.index(usable.length)]!).id;
  }
}
