import { COLD_CAUSES } from '../../core/episodes/call-result';
import {
  containerKeyOf,
  isHealthTest,
  sharesContainers,
  type Container,
} from '../../core/openwhisk/container-pool';
import { isStemCell } from '../../core/protocol/containers';
import type { Action } from '../../core/protocol/controller-messages';
import { LOSSES, type Loss, type PoolChange } from '../../core/protocol/pool-reports';
import { FIRST_FATAL_STATUS } from '../../core/protocol/timing-record';
import type { ClusterView } from '../../core/view/cluster-view';
import { MAX_FUNCTIONS } from '../../core/view/function-demands';
import type { InvokerView } from '../../core/view/invoker-view';
import { wasCold, type TrackedCall } from '../../core/view/tracked-call';
import type { ViewObserver } from '../../core/view/view-observer';
import { RecentMap } from '../../lib/recent-map';
import { CauseCounts } from './cause-counts';

/** The simulator's, and one for a call that the view had taken to be warm. */
export const LIVE_COLD_CAUSES = [...COLD_CAUSES, 'unexplained'] as const;
export type LiveColdCause = (typeof LIVE_COLD_CAUSES)[number];

/** Of an action's invokers, this many are searched for an idle container. */
const MAX_HOSTS_SEARCHED = 16;

/** Why containers were lost, and why calls started cold. */
export class ContainerTurnover implements ViewObserver {
  readonly losses = new CauseCounts(LOSSES);
  readonly coldStarts = new CauseCounts(LIVE_COLD_CAUSES);
  private readonly lastLosses = new RecentMap<Loss>(MAX_FUNCTIONS);
  /** The cause shows when a call is placed, and whether it was cold only when it has ended. */
  private readonly causes = new WeakMap<Readonly<TrackedCall>, LiveColdCause>();

  /** A standby counts nothing, but it remembers the losses that will explain later calls. */
  constructor(
    private readonly view: ClusterView,
    private readonly isActive: () => boolean,
    private readonly nowMs: () => number,
  ) {}

  /** Undefined unless the call is known to have started cold. */
  causeOf(call: Readonly<TrackedCall>): LiveColdCause | undefined {
    return wasCold(call) ? (this.causes.get(call) ?? 'unexplained') : undefined;
  }

  onPlaced(call: Readonly<TrackedCall>): void {
    if (!call.guessedCold && call.stage !== 'queued') return;
    const { action } = call;
    const others = this.view.demands.containersOf(action) - (call.guessedCold ? 1 : 0);
    if (others > 0) this.causes.set(call, this.hasIdle(action) ? 'elsewhere' : 'busy');
    else this.causes.set(call, this.lastLosses.get(containerKeyOf(action)) ?? 'first');
  }

  onSettled(call: Readonly<TrackedCall>): void {
    if (isHealthTest(call.action.name)) return;
    const cause = this.causeOf(call);
    if (cause && this.isActive()) this.coldStarts.add(cause, this.nowMs());
    const isFatal = (call.timing?.statusCode ?? 0) >= FIRST_FATAL_STATUS;
    if (isFatal && !this.view.invokers.get(call.invokerId).reported) {
      this.noteLoss(call.action, 'destroyed');
    }
  }

  onPoolChange(change: PoolChange, _invoker: InvokerView, { action }: Container): void {
    if (change.is === 'gone') this.noteLoss(action, change.loss);
  }

  onInferredLoss({ action }: Container, loss: Loss): void {
    // The view also drops containers in this way when it mends a guess, so those are not counted.
    if (loss === 'destroyed') this.lastLosses.set(containerKeyOf(action), loss);
    else this.noteLoss(action, loss);
  }

  private noteLoss(action: Action, loss: Loss): void {
    if (isStemCell(action) || isHealthTest(action.name)) return;
    this.lastLosses.set(containerKeyOf(action), loss);
    if (this.isActive()) this.losses.add(loss, this.nowMs());
  }

  private hasIdle(action: Action): boolean {
    const { demands, invokers } = this.view;
    const isIdle = (container: Container): boolean =>
      container.activeCalls === 0 && sharesContainers(container.action, action);
    let searched = 0;
    for (const id of demands.of(action.name).containersByInvoker.keys()) {
      if (invokers.get(id).containers.some(isIdle)) return true;
      if (++searched === MAX_HOSTS_SEARCHED) break;
    }
    return false;
  }
}
