import type { Traits } from '../traces/layout';
import type { FunctionSpec } from '../workload';
import type { Series } from './series';

/** Each takes up to twelve bytes, in two copies. */
export const MAX_LISTED_MINUTES = 15_000_000;

/** All that a trace says of one function. */
export interface TracedFunction extends Omit<Traits, 'runMsByMinute'> {
  /** Tells it from every other function, and seeds what is assumed of it. */
  readonly key: string;
  readonly name?: string;
  readonly series: Series;
  /** What an import has measured. */
  readonly imported?: FunctionSpec;
}

/** A trace's own functions over its whole length, or a sample of them. */
export interface ServiceTrace {
  readonly functions: readonly TracedFunction[];
  readonly minutes: number;
  /** How many functions with a call the sample was taken from. */
  readonly allFunctions: number;
}
