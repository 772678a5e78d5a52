import { createHash } from 'node:crypto';

/** One function's calls during consecutive minutes of a trace. */
export interface TraceWindow {
  readonly calls: number;
  readonly callsByMinute: Uint32Array;
  /** When each call began, in minutes from the window's start, where the trace records that. */
  readonly startMinutes?: Float64Array;
}

/** The windows that a scenario can use. */
export interface WindowShape {
  readonly minutes: number;
  /** A window with more calls than a whole workload may have could never be kept. */
  readonly maxCalls: number;
}

/** What a trace's reader hands its windows to. */
export interface WindowSink {
  readonly shape: WindowShape;
  /** `build` is called only if the scenario can use a window of that many calls. */
  offer(calls: number, build: () => Omit<TraceWindow, 'calls'>): void;
  noteRepeated(fileMinutes: number): void;
}

const MAX_WINDOWS = 50_000;
const MAX_STORED_MINUTES = 6_000_000;

/**
 * The distinct, non-empty windows of a trace. Past its capacity it keeps those with the lowest
 * hashes: a uniform sample that, like the order of `windows()`, does not depend on the rows' order.
 */
export class WindowPool implements WindowSink {
  /** The calls of the quietest window that was refused for having too many. */
  fewestRefusedCalls = Infinity;
  /** The length of the shortest file that had to be repeated to fill one window. */
  shortestRepeatedMinutes = Infinity;
  private byHash = new Map<number, TraceWindow>();
  private highestHash = Infinity;

  constructor(
    readonly shape: WindowShape,
    private readonly capacity = Math.min(
      MAX_WINDOWS,
      Math.floor(MAX_STORED_MINUTES / shape.minutes),
    ),
  ) {}

  offer(calls: number, build: () => Omit<TraceWindow, 'calls'>): void {
    if (calls === 0) return;
    if (calls > this.shape.maxCalls) {
      this.fewestRefusedCalls = Math.min(this.fewestRefusedCalls, calls);
      return;
    }
    const window = { calls, ...build() };
    // Duplicates are found by their counts alone, since the start times of one timer vary a little
    // from window to window.
    const hash = hashOf(window.callsByMinute);
    if (hash > this.highestHash) return;
    const twin = this.byHash.get(hash);
    if (twin && hashOf(twin.startMinutes) <= hashOf(window.startMinutes)) return;
    this.byHash.set(hash, window);
    if (this.byHash.size >= 2 * this.capacity) this.trim();
  }

  noteRepeated(fileMinutes: number): void {
    this.shortestRepeatedMinutes = Math.min(this.shortestRepeatedMinutes, fileMinutes);
  }

  /** A sink that takes out of the pool each window that it is offered. */
  remover(): WindowSink {
    return {
      shape: this.shape,
      offer: (calls, build) => {
        const isUsable = calls > 0 && calls <= this.shape.maxCalls;
        if (isUsable) this.byHash.delete(hashOf(build().callsByMinute));
      },
      noteRepeated: () => undefined,
    };
  }

  windows(): TraceWindow[] {
    this.trim();
    return [...this.byHash.values()];
  }

  private trim(): void {
    const kept = [...this.byHash].sort(([a], [b]) => a - b).slice(0, this.capacity);
    if (kept.length === this.capacity) this.highestHash = kept.at(-1)![0];
    this.byHash = new Map(kept);
  }
}

function hashOf(values: Uint32Array | Float64Array | undefined): number {
  return values ? createHash('sha256').update(values).digest().readUIntBE(0, 6) : 0;
}
