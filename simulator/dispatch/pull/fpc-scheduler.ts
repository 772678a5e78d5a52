import { containerKeyOf } from '../../../core/openwhisk/container-pool';
import type { FpcSettings } from '../../../core/openwhisk/fpc-settings';
import type { Action } from '../../../core/protocol/controller-messages';
import type { Random } from '../../../lib/random';
import type { SimulatedCluster } from '../../cluster/simulated-cluster';
import type { SimulatedCall } from '../../traffic/simulated-call';
import type { Dispatcher } from '../dispatcher';
import { ActionQueue } from './action-queue';
import { ContainerManager } from './container-manager';

/**
 * OpenWhisk's FPC scheduler. The controller only forwards each call to its action's queue, from which
 * containers pull. The invokers tell the queues of their work directly, so no news is needed here.
 */
export class FpcScheduler implements Dispatcher {
  private readonly manager: ContainerManager;
  /** Saves building a key for each call. */
  private readonly queueByAction = new WeakMap<Action, ActionQueue>();
  /** By the key of the action without its revision. */
  private readonly newestQueues = new Map<string, ActionQueue>();

  constructor(
    private readonly cluster: SimulatedCluster,
    private readonly settings: FpcSettings,
    random: Random,
  ) {
    this.manager = new ContainerManager(cluster, settings, random);
  }

  start(phases: readonly number[]): void {
    this.manager.start(phases);
  }

  submit(call: SimulatedCall): void {
    const { queue, platform } = this.cluster;
    queue.after(platform.dispatchMs + (call.delayMs ?? 0), () =>
      this.queueOf(call.action).add(call),
    );
  }

  acknowledge(): void {}

  giveUp(): void {}

  onStatusChange(): void {}

  private queueOf(action: Action): ActionQueue {
    const known = this.queueByAction.get(action);
    if (known && !known.isOutdated) return known;
    const key = containerKeyOf({ ...action, revision: '' });
    let queue = this.newestQueues.get(key);
    if (queue?.action.revision !== action.revision) {
      queue?.outdate();
      queue = new ActionQueue(action, this.cluster, this.settings, this.manager);
      this.newestQueues.set(key, queue);
    }
    this.queueByAction.set(action, queue);
    return queue;
  }
}
