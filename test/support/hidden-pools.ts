import { Random } from '../../lib/random';
import { anAction, ScriptedCluster, someInvokers } from './cluster';

/**
 * An invoker's containers as OpenWhisk keeps them, written apart from the product's own pool and
 * with what a controller is never told: stem cells, the idle timeout and restarts.
 */
class HiddenPool {
  containers = [];

  constructor(private readonly truth) {}

  expire(nowMs) {
    const { lifetimeMs = 610_000 } = this.truth;
    this.containers = this.containers.filter((c) => c.isBusy || nowMs - c.idleSinceMs < lifetimeMs);
  }

  start(action, nowMs) {
    this.expire(nowMs);
    const idle = this.containers.filter(({ isBusy }) => !isBusy);
    let container = idle.find((candidate) => candidate.action === action);
    const cold = !container;
    if (cold) {
      const { memoryMb, stemCellMb = 0 } = this.truth;
      const usedMb = this.containers.reduce((sum, c) => sum + c.action.memoryMb, stemCellMb);
      let targetMb = usedMb + action.memoryMb > memoryMb ? action.memoryMb : 0;
      for (const victim of idle.sort((a, b) => a.lastUsedMs - b.lastUsedMs)) {
        if (targetMb <= 0) break;
        targetMb -= victim.action.memoryMb;
        this.containers.splice(this.containers.indexOf(victim), 1);
      }
      this.containers.push((container = { action }));
    }
    return { container: Object.assign(container, { isBusy: true, lastUsedMs: nowMs }), cold };
  }
}

/** A scripted cluster whose calls run, one after another, on pools that the view cannot see. */
export class HiddenCluster extends ScriptedCluster {
  pools;
  /** For each call so far, whether it was cold and whether the view guessed that wrongly. */
  starts = [];

  constructor({ count = 1, memoryMb = 2048, policy = undefined, ...truth } = {}) {
    super(
      someInvokers(count).map((info) => ({ ...info, memoryMb })),
      policy,
    );
    this.pools = Array.from({ length: count }, () => new HiddenPool({ memoryMb, ...truth }));
  }

  run(action, invoker = 0, callId = undefined) {
    const call = this.place(invoker, action, callId && { callId });
    const { container, cold } = this.pools[invoker].start(action, this.nowMs);
    this.pass(cold ? 1000 : 100);
    Object.assign(container, { isBusy: false, idleSinceMs: this.nowMs });
    this.report(call, { runMs: 100, ...(cold && { waitMs: 600, initMs: 300 }) });
    this.complete(call);
    this.starts.push({ cold, isWrong: this.settled.at(-1).guessedCold !== cold });
  }

  async runWhereAsked(action) {
    const { arrival, ranked } = await this.ask(action);
    this.run(action, ranked[0], arrival.callId);
  }

  /** Calls to actions drawn from `actions`, at gaps of `meanGapMs` on average. */
  runAtRandom(actions, calls, meanGapMs, seed = 1) {
    const random = new Random(seed);
    for (let call = 0; call < calls; call++) {
      this.pass(-meanGapMs * Math.log(random.uniform()));
      this.run(actions[random.index(actions.length)]);
    }
  }

  wrongGuesses(lastCalls = Infinity) {
    return this.starts.slice(-lastCalls).filter(({ isWrong }) => isWrong).length;
  }

  /** The names of the idle containers, as the view has them and as they are. */
  idleNames(invoker = 0) {
    const namesOf = (containers) =>
      containers
        .map(({ action }) => action.name)
        .filter((name) => name.startsWith('guest/'))
        .sort();
    this.pools[invoker].expire(this.nowMs);
    return {
      view: namesOf(this.invoker(invoker).idleContainers),
      truth: namesOf(this.pools[invoker].containers),
    };
  }
}

export function someActions(count, sizesMb = [256]) {
  return Array.from({ length: count }, (_, index) =>
    anAction(`guest/f${index}`, { memoryMb: sizesMb[index % sizesMb.length] }),
  );
}
