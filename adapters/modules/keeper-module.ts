import { z } from 'zod';
import type { Keeper, KeeperDefinition } from '../../core/containers/keeper';
import { Pools, type Copy } from '../../core/containers/pools';
import { isHealthTest, type Container } from '../../core/openwhisk/container-pool';
import { isStemCell } from '../../core/protocol/containers';
import type { Arrival } from '../../core/protocol/events';
import type { PoolChange } from '../../core/protocol/pool-reports';
import type { ModuleName } from '../../core/registry/module-names';
import { ClusterView } from '../../core/view/cluster-view';
import type { InvokerView } from '../../core/view/invoker-view';
import type { TrackedCall } from '../../core/view/tracked-call';
import { InputError, messageOf, parseInput } from '../../lib/input-error';
import type * as Plain from './keeper-contract';
import { callModule, commonExports, describe, functionSchema, settingsOf } from './module-exports';
import { ModulePools } from './module-pools';

const HOOKS = ['onArrived', 'onIdle', 'onGone', 'onTimer'] as const;

const exportsSchema = z.object({
  ...commonExports,
  makesStemCells: z.boolean().default(false),
  createKeeper: functionSchema<(tools: Plain.KeeperTools) => unknown>(
    'expected an exported function',
  ),
});

/** The keeper of a module with these exports. `path` names the module in messages. */
export function keeperOfModule(exported: unknown, { path, pairs }: ModuleName): KeeperDefinition {
  const source = `cannot use the keeper module ${path}`;
  const contract = parseInput(exportsSchema, { ...Object(exported) }, source);
  const settings = settingsOf(path, contract.settings, pairs);
  const name = [path, ...pairs].join(':');
  const create = (pools: Pools): Keeper =>
    new ModuleKeeper(pools, (plain) => contract.createKeeper({ pools: plain, settings }));
  try {
    // Tried now, so that a mistake shows before a long run, or before the agent connects.
    create(new Pools(new ClusterView(), name, () => undefined));
  } catch (error) {
    throw new InputError(`${source}: ${messageOf(error)}`);
  }
  return { name, makesStemCells: contract.makesStemCells, create };
}

class ModuleKeeper implements Keeper {
  private readonly shown: ModulePools;
  private readonly own: Plain.Keeper;

  constructor(
    private readonly pools: Pools,
    createKeeper: (pools: Plain.Pools) => unknown,
  ) {
    this.shown = new ModulePools(pools);
    const created = callModule('createKeeper', () => createKeeper(this.shown.plain));
    this.own = Object(created) as Plain.Keeper;
    if (!HOOKS.some((hook) => typeof this.own[hook] === 'function')) {
      throw new InputError(
        `createKeeper must return an object with some of ${HOOKS.join(', ')} (got ${describe(created)})`,
      );
    }
  }

  onArrived({ action, controller }: Arrival, nowMs: number): void {
    this.shown.noteArrival(action, controller);
    this.tell('onArrived', nowMs, () => this.own.onArrived?.(this.shown.showAction(action), nowMs));
  }

  onCompleted(call: Readonly<TrackedCall>, nowMs: number): void {
    const copy = this.pools.leftIdleBy(call);
    if (copy) this.onIdle(copy, nowMs);
  }

  onListed(invoker: InvokerView, nowMs: number): void {
    for (const container of invoker.containers) {
      if (container.activeCalls === 0) this.onIdle({ invoker, container }, nowMs);
    }
  }

  onPoolChange(
    change: PoolChange,
    invoker: InvokerView,
    container: Container,
    nowMs: number,
  ): void {
    if (change.is !== 'gone' || !isOfUser(container)) return;
    this.tell('onGone', nowMs, () =>
      this.own.onGone?.(this.shown.showContainer({ invoker, container }), change.loss, nowMs),
    );
  }

  onTimer(nowMs: number): void {
    this.tell('onTimer', nowMs, () => this.own.onTimer?.(nowMs));
  }

  private onIdle(copy: Copy, nowMs: number): void {
    if (!isOfUser(copy.container)) return;
    this.tell('onIdle', nowMs, () => this.own.onIdle?.(this.shown.showContainer(copy), nowMs));
  }

  private tell(hook: (typeof HOOKS)[number], nowMs: number, call: () => void): void {
    this.shown.nowMs = nowMs;
    callModule(`the keeper's ${hook}`, call);
  }
}

function isOfUser({ action }: Container): boolean {
  return !isStemCell(action) && !isHealthTest(action.name);
}
