import type { Copy, Pools } from '../../core/containers/pools';
import { containerKeyOf } from '../../core/openwhisk/container-pool';
import { stemCellOf } from '../../core/protocol/containers';
import type { Action } from '../../core/protocol/controller-messages';
import { MAX_FUNCTIONS } from '../../core/view/function-demands';
import { RecentMap } from '../../lib/recent-map';
import type * as Plain from './keeper-contract';
import { describe } from './module-exports';
import { plainAction, plainContainer, plainDemand } from './plain-data';
import { keepTermsOf } from './terms';

/** The pools as a module sees them: plain data, which leads back to what it stands for. */
export class ModulePools {
  /** The time of the event that the module is hearing of. */
  nowMs = 0;
  readonly plain: Plain.Pools = Object.freeze({
    keep: (container, terms) => this.pools.keep(this.copyOf(container), keepTermsOf(terms)),
    release: (container) => this.pools.release(this.copyOf(container)),
    prepare: (action, terms, options) => this.prepare(this.actionOf(action), terms, options),
    containersOf: (action) =>
      this.pools.copiesOf(this.actionOf(action)).map((copy) => this.showContainer(copy)),
    demandOf: ({ name }) => plainDemand(this.pools.demands.of(name), this.nowMs),
  } satisfies Plain.Pools);
  private readonly actions = new WeakMap<Plain.KeptAction, Action>();
  private readonly copies = new WeakMap<Plain.Container, Copy>();
  /** Only a controller that has had a call of an action can say how to start its container. */
  private readonly controllers = new RecentMap<string>(MAX_FUNCTIONS);

  constructor(private readonly pools: Pools) {}

  noteArrival(action: Action, controller: string): void {
    this.controllers.set(containerKeyOf(action), controller);
  }

  showAction(action: Action): Plain.KeptAction {
    const plain = Object.freeze({ ...plainAction(action), key: containerKeyOf(action) });
    this.actions.set(plain, action);
    return plain;
  }

  showContainer(copy: Copy): Plain.Container {
    const { container, invoker } = copy;
    const action = this.showAction(container.action);
    const plain = Object.freeze({ ...plainContainer(container), action, invoker: invoker.id });
    this.copies.set(plain, copy);
    return plain;
  }

  private prepare(
    wanted: Action,
    terms: Plain.Terms,
    { displacesAbove = Infinity, invokers, asStemCell }: Plain.PreparationOptions = {},
  ): boolean {
    const { pools, nowMs } = this;
    const checked = { terms: keepTermsOf(terms), displacesAbove };
    if (typeof displacesAbove !== 'number' || Number.isNaN(displacesAbove)) {
      throw new Error(`displacesAbove: expected a number (got ${describe(displacesAbove)})`);
    }
    const controller = this.controllers.get(containerKeyOf(wanted));
    if (controller === undefined || (asStemCell && wanted.blackbox)) return false;
    const action = asStemCell ? stemCellOf(wanted) : wanted;
    const hosts = pools
      .hostsFor(controller, action)
      .filter((host) => invokers?.includes(host.id) ?? pools.hasCoreToSpare(host, nowMs));
    const reason = asStemCell ? 'stem-cell' : 'rule';
    return pools.prepare({ action, controller, reason, ...checked }, nowMs, hosts);
  }

  private actionOf(plain: Plain.KeptAction): Action {
    return this.actions.get(plain) ?? refuse('an action', plain);
  }

  private copyOf(plain: Plain.Container): Copy {
    return this.copies.get(plain) ?? refuse('a container', plain);
  }
}

function refuse(noun: string, given: unknown): never {
  throw new Error(`expected ${noun} as the keeper was given it (got ${describe(given)})`);
}
