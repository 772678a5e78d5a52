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

/** The ids that a row has. */
export interface FunctionId {
  readonly name?: string;
  readonly app?: string;
  readonly owner?: string;
  /** Its namespace, package and the like. */
  readonly scope?: string;
}

export interface RunTimes {
  readonly meanMs: number;
  /** In ascending order of `share`, which runs from 0 to 1. */
  readonly percentiles: readonly { readonly share: number; readonly runMs: number }[];
  /** How many calls these figures describe, or 0 if that is not known. */
  readonly calls: number;
}

/** What a trace says of a function besides when it was called. */
export interface Traits {
  readonly runTimes?: RunTimes;
  /** The mean run time in each minute of the trace's own clock, or NaN. */
  readonly runMsByMinute?: { readonly firstMinute: number; readonly values: Float32Array };
  readonly memoryMb?: number;
  /** The limit of a pod, which serves many calls at once. */
  readonly podMemoryMb?: number;
  readonly isTimer?: boolean;
}

export interface DescribedFunction {
  readonly id: FunctionId;
  /** It parses the cells only when called, since most readers want few functions' traits or none. */
  traits(): Traits;
}

export interface CountedFunction
  extends Pick<DescribedFunction, 'id'>, Partial<Pick<DescribedFunction, 'traits'>> {
  readonly callsByMinute: Uint32Array;
  /** Where the counts begin on the trace's own clock, if it has one. */
  readonly firstMinute?: number;
}

/** Asks for each call's run time in ms as its one further value, which is NaN where it has none. */
export const RUN_TIMES = 'run times';
export type FurtherValues = readonly string[] | typeof RUN_TIMES;

export interface Counts {
  readonly kind: 'counts';
  /** Each function's calls in consecutive minutes. */
  read(notify: Notify): AsyncIterable<CountedFunction>;
}

export interface Calls {
  readonly kind: 'calls';
  /** Also reads the `further` columns, if the layout allows that and the file has them all. */
  read(notify: Notify, further?: FurtherValues): Promise<CallStarts>;
}

/** A file that comes with a trace and holds no arrivals. */
export interface Companion {
  readonly kind: 'companion';
  /** As in "this file holds functions' durations". */
  readonly measure: string;
  /** As in "pass the invocations file". */
  readonly arrivalsAreIn: string;
  /** Only for a measure that a scenario can use. */
  read?(notify: Notify): AsyncIterable<DescribedFunction>;
}
