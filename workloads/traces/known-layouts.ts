import type { TraceLayout } from './layout';
import * as layouts from './layouts';

/** In the order in which they are asked about a header. */
export const LAYOUTS: readonly TraceLayout[] = Object.values<TraceLayout>(layouts).sort(
  (a, b) => (a.generality ?? 0) - (b.generality ?? 0),
);
