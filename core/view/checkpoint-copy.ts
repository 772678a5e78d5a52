import { CHECKPOINT_VERSION, shiftedMs, shiftIdle, type Checkpoint } from './checkpoint';
import type { ClusterView } from './cluster-view';
import { learnedOf } from './function-demands';
import type { InvokerView } from './invoker-view';
import { machineKnowledgeOf, type Knowledge } from './knowledge';

export interface CheckpointMoment {
  /** The last entry of the stream that the view has applied. */
  readonly streamId: string;
  readonly nowMs: number;
  /** How much more the checkpoint's clock reads than the view's. */
  readonly shiftMs: number;
}

/** What a checkpoint has of one invoker. */
export interface InvokerPart {
  readonly invoker: Checkpoint['invokers'][number];
  readonly calls: Checkpoint['calls'];
  readonly machine: Knowledge['machines'][number];
}

/**
 * Copies a view one invoker at a time, while events go on. An invoker whose calls or containers are
 * about to change is copied first, so that replaying the stream applies no event twice. A view has one
 * copy under way at most.
 */
export class CheckpointCopy {
  readonly head: Omit<Checkpoint, 'invokers' | 'calls' | 'knowledge'>;
  private readonly copied = new Set<InvokerView>();
  private next = 0;

  constructor(
    private readonly view: ClusterView,
    private readonly moment: CheckpointMoment,
    private readonly onPart: (part: InvokerPart) => void,
  ) {
    this.head = {
      version: CHECKPOINT_VERSION,
      streamId: moment.streamId,
      atMs: shiftedMs(moment.nowMs, moment.shiftMs),
      positions: view.positions.all(),
      lists: view.invokers.lists(),
      lifetimeCeilingMs: view.lifetimeCeiling.ms,
    };
    view.beforeChange = (invoker) => this.copy(invoker);
  }

  /** Call it until it returns false, which says that every invoker has been copied. */
  copyNext(): boolean {
    const invoker = this.view.invokers.all()[this.next++];
    if (invoker) this.copy(invoker);
    else this.view.beforeChange = undefined;
    return invoker !== undefined;
  }

  /**
   * Copies one function a step, as it then is. Its figures are running means, which a few more calls
   * do no harm.
   */
  *copyFunctions(): Generator<void, Omit<Knowledge, 'machines'>> {
    const { view } = this;
    const profiles: Knowledge['profiles'] = [];
    const functions: Knowledge['demands']['functions'] = [];
    for (const name of view.latestFunctions()) {
      const profile = view.profiles.get(name);
      if (profile) profiles.push([name, { ...profile }]);
      functions.push(...learnedOf(name, view.demands.of(name)));
      yield;
    }
    return { profiles, demands: { typical: view.demands.learnedTypical(), functions } };
  }

  private copy(invoker: InvokerView): void {
    if (this.copied.has(invoker)) return;
    this.copied.add(invoker);
    const { id, pool } = invoker;
    const { shiftMs } = this.moment;
    const idleContainers = invoker.idleContainers.map((container) => shiftIdle(container, shiftMs));
    const calls = invoker.placedCalls.map((call) => ({
      callId: call.callId,
      controller: call.controller,
      action: call.action,
      invoker: id,
      placedAtMs: shiftedMs(call.placedAtMs, shiftMs),
      waitedMs: call.waitedMs,
      fallback: call.fallback,
      runsWarm: call.stage === 'running' && !call.guessedCold,
    }));
    const expiriesMs = [...pool.lifetime.expiriesMs];
    this.onPart({
      invoker: { id, idleContainers, stemCellMb: pool.stemCellMb, expiriesMs },
      calls,
      machine: machineKnowledgeOf(invoker),
    });
  }
}
