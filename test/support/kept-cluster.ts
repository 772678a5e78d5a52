import { Keeping } from '../../core/containers/keeping';
import { keeperNamed } from '../../core/registry/keepers';
import { ScriptedCluster, someInvokers } from './cluster';

/** A scripted cluster whose invokers report their pools. It collects the keeper's commands. */
export class KeptCluster extends ScriptedCluster {
  commands = [];
  keeping;
  private readonly seqs = new Map();
  private readonly epochs = new Map();
  private lastContainer = 0;

  constructor(keeper = 'whiskrank-prepare:stemCellWorth=0', count = 2) {
    super(someInvokers(count));
    this.keeping = new Keeping(this.view, (invoker, command) =>
      this.commands.push({ invoker, ...command }),
    );
    this.keeping.use(typeof keeper === 'string' ? keeperNamed(keeper) : keeper);
    this.keeping.setInForce(true, 0);
    this.view.addObserver(this.keeping);
    const typical = { runMs: 100, startMs: 1000, threads: 0.001 };
    this.view.demands.restore({ typical, functions: [] });
    for (let id = 0; id < count; id++) this.list(id);
  }

  tell(invoker, change) {
    this.seqs.set(invoker, (this.seqs.get(invoker) ?? 0) + 1);
    const report = {
      v: 1,
      type: 'pool',
      invoker,
      epoch: this.epochs.get(invoker) ?? 0,
      seq: this.seqs.get(invoker),
      poolMb: 2048,
    };
    return this.scheduler.handle({ ...report, change }, this.nowMs);
  }

  list(invoker, containers = []) {
    return this.tell(invoker, { is: 'listed', containers, keeper: this.keeping.definition.name });
  }

  restart(invoker) {
    this.epochs.set(invoker, this.nowMs);
    this.list(invoker);
  }

  /** The invokers go on reporting meanwhile. */
  wait(seconds) {
    for (let second = 0; second < seconds; second++) {
      for (const invoker of this.seqs.keys()) this.tell(invoker, { is: 'alive' });
      this.pass(1000);
    }
  }

  /** A call arrives and is placed, and a cold start is reported. */
  begin(invoker, action, lineage = undefined) {
    const arrival = { v: 1, type: 'arrived', controller: '0', epoch: this.epoch, seq: ++this.seq };
    this.view.apply({ ...arrival, action, lineage }, this.nowMs);
    const isCold = this.invoker(invoker).warmSlots(action) === 0;
    const call = this.place(invoker, action, { lineage });
    const { callId } = call;
    if (isCold)
      this.tell(invoker, { is: 'started', container: ++this.lastContainer, action, callId });
    return call;
  }

  call(invoker, action, lineage = undefined) {
    const call = this.begin(invoker, action, lineage);
    this.nowMs += 100;
    this.complete(call);
  }

  evictAll() {
    for (const invoker of this.seqs.keys()) {
      for (const { id } of [...this.invoker(invoker).containers]) {
        this.tell(invoker, { is: 'gone', container: id, loss: 'evicted' });
      }
    }
  }

  /** Takes the preparations that were ordered, as "reason action". */
  preparations() {
    const orders = this.commands.splice(0).filter(({ type }) => type === 'prepare');
    return orders.map(({ reason, action }) => `${reason} ${action.name.split('/')[1]}`);
  }
}
