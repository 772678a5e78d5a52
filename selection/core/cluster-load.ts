import { RecentMap } from '../../lib/recent-map';
import type { ClusterView } from '../../core/view/cluster-view';
import type { TrackedCall } from '../../core/view/tracked-call';
import type { VariantLoad } from './candidate';
import type { Variant } from './variant';

const MAX_ACTIONS_SEEN = 100_000;
const MAX_ANSWERED_CALLS = 20_000;

interface ActionUse {
  callsInFlight: number;
  warmSlots: number;
  /** The revision that was last sent a call. Containers of others are of no use. */
  revision: string;
  lastUsedMs: number;
}

/** What the cluster view says of each variant, gathered in one pass for a whole selection. */
export class ClusterLoad {
  private readonly seen = new RecentMap<true>(MAX_ACTIONS_SEEN);
  /**
   * By action name. It counts only a namespace's calls of its own actions, because callers from
   * other namespaces get containers of their own.
   */
  private readonly uses = new Map<string, ActionUse>();
  private readonly answered = new RecentMap<true>(MAX_ANSWERED_CALLS);
  private roomMb = 0;
  private queueMs = 0;

  /**
   * Marks a call as finished. A caller gets its result before the stream reports the completion,
   * and may select again in between.
   */
  noteAnswered(namespace: string, callId: string): void {
    this.answered.set(`${namespace}/${callId}`, true);
  }

  isAnswered({ action, callId }: Readonly<TrackedCall>): boolean {
    return this.answered.get(`${action.caller}/${callId}`) ?? false;
  }

  refresh(view: ClusterView, nowMs: number): void {
    this.uses.clear();
    const listed = view.invokers.lists().at(-1)?.invokers ?? [];
    const up = listed.filter(({ status }) => status === 'up');
    this.roomMb = 0;
    for (const { id } of up) {
      const invoker = view.invokers.get(id);
      this.roomMb = Math.max(this.roomMb, invoker.unreservedMb);
      for (const { action, activeCalls, lastUsedMs } of invoker.containers) {
        const use = this.useOf(action);
        if (!use) continue;
        if (use.revision !== action.revision) {
          if (lastUsedMs < use.lastUsedMs) continue;
          Object.assign(use, { revision: action.revision, warmSlots: 0 });
        }
        use.lastUsedMs = Math.max(use.lastUsedMs, lastUsedMs);
        if (!invoker.hasQueue) use.warmSlots += action.maxConcurrent - activeCalls;
      }
    }
    this.countCalls(view, nowMs);
  }

  of({ name, memoryMb, updatedMs }: Variant): VariantLoad {
    const queueMs = memoryMb > this.roomMb ? this.queueMs : 0;
    const use = this.uses.get(name);
    // A sequence never shows in the stream, and so must not be taken for cold.
    if (!use) return { callsInFlight: 0, warmSlots: this.seen.get(name) && 0, queueMs };
    const warmSlots = use.lastUsedMs < updatedMs ? 0 : use.warmSlots;
    return { callsInFlight: use.callsInFlight, warmSlots, queueMs };
  }

  private countCalls(view: ClusterView, nowMs: number): void {
    let running = 0;
    let queued = 0;
    let totalAgeMs = 0;
    for (const call of view.callsInFlight()) {
      const use = this.useOf(call.action);
      if (use && this.isAnswered(call)) use.warmSlots++;
      else if (use) use.callsInFlight++;
      if (call.stage === 'queued') queued++;
      else {
        running++;
        totalAgeMs += Math.max(0, nowMs - call.startedAtMs);
      }
    }
    // Estimates the wait for room. A running call is half done on average, so a call lasts twice
    // the mean age, and each call that ends lets one queued call start.
    this.queueMs = running > 0 ? (2 * (totalAgeMs / running) * (queued + 1)) / running : 0;
  }

  private useOf({ name, caller }: { name: string; caller: string }): ActionUse | undefined {
    if (!name.startsWith(caller) || name[caller.length] !== '/') return undefined;
    let use = this.uses.get(name);
    if (!use) {
      use = { callsInFlight: 0, warmSlots: 0, revision: '', lastUsedMs: -Infinity };
      this.uses.set(name, use);
      this.seen.set(name, true);
    }
    return use;
  }
}
