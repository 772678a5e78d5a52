import type { CallStarts } from './calls';
import type { Table } from './table';

/** One way to lay out a trace as CSV. Each has a file in `layouts/` and a line in `layouts.ts`. */
export interface TraceLayout {
  /** The columns that it needs, for the message about a file that has no known header. */
  readonly wantedColumns: string;
  /** Where several layouts recognise one header, the least general reads the file. By default 0. */
  readonly generality?: number;
  /** Where its arrivals are, if it is published as a folder of folders. */
  readonly subfolder?: string;
  /**
   * Looks at no row below the header. Gives undefined for a line that is not its header, and throws
   * for one that is but has a fault.
   */
  recognise(table: Table): TraceContents | undefined;
}

export type TraceContents = Counts | Calls | Companion;

/** Tells the user, in one line, of something that was left out or assumed. */
export type Notify = (notice: string) => void;

export interface Counts {
  readonly kind: 'counts';
  /** Each function's calls in consecutive minutes. */
  read(notify: Notify): AsyncIterable<Uint32Array>;
}

export interface Calls {
  readonly kind: 'calls';
  /** Also reads `numberColumns`, if the layout allows further columns and the file has them all. */
  read(notify: Notify, numberColumns?: readonly string[]): Promise<CallStarts>;
}

/** A file that comes with a trace and holds no arrivals. */
export interface Companion {
  readonly kind: 'companion';
  /** As in "this file holds functions' durations". */
  readonly measure: string;
  /** As in "pass the invocations file". */
  readonly arrivalsAreIn: string;
}
