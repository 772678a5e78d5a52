import type { ControllerMessage } from '../protocol/controller-messages';

export const MAX_CONTROLLERS = 1000;
const SNAPSHOT_RETRY_MS = 1000;
const MAX_REPEAT_AGE_EVENTS = 10_000;

export interface StreamPosition {
  readonly controller: string;
  readonly epoch: number;
  seq: number;
  /** False from a gap until the next snapshot. */
  intact: boolean;
}

/** Follows each controller's sequence numbers, and says when a snapshot should be asked for. */
export class StreamPositions {
  lastHeard: string | undefined = undefined;
  private readonly positions = new Map<string, StreamPosition & { askedAtMs: number }>();

  /** Returns false for an event that has been seen before. */
  advance({ controller, epoch, seq, type }: ControllerMessage): boolean {
    let position = this.positions.get(controller);
    if (position?.epoch !== epoch) {
      // After a restart the old epoch's calls linger until a snapshot clears them.
      this.restore({ controller, epoch, seq: 0, intact: position === undefined });
      position = this.positions.get(controller)!;
    }
    this.lastHeard = controller;
    // An event much further back is no repeat. Our position must be wrong, and must not make us
    // ignore the controller.
    if (seq <= position.seq && position.seq - seq < MAX_REPEAT_AGE_EVENTS) return false;
    position.intact = type === 'snapshot' || (position.intact && seq === position.seq + 1);
    position.seq = seq;
    return true;
  }

  /** Whether events of a known controller were lost before this one, or it has restarted. */
  hasGapBefore({ controller, epoch, seq }: ControllerMessage): boolean {
    const position = this.positions.get(controller);
    if (!position) return false;
    return position.epoch !== epoch || !position.intact || seq > position.seq + 1;
  }

  /** True at most once a second while the controller's history has a hole. */
  claimSnapshotRequest(controller: string, nowMs: number): boolean {
    const position = this.positions.get(controller);
    if (!position || position.intact) return false;
    if (nowMs - position.askedAtMs < SNAPSHOT_RETRY_MS) return false;
    position.askedAtMs = nowMs;
    return true;
  }

  all(): StreamPosition[] {
    return [...this.positions.values()].map(({ controller, epoch, seq, intact }) => {
      return { controller, epoch, seq, intact };
    });
  }

  restore(position: StreamPosition): void {
    if (this.positions.size >= MAX_CONTROLLERS) {
      this.positions.delete(this.positions.keys().next().value!);
    }
    this.positions.set(position.controller, { ...position, askedAtMs: -Infinity });
  }
}
