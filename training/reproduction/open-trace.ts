import { printNotices } from '../../adapters/process/notices';
import { TABLE_III_SHAPE } from '../../workloads/paper-workloads';
import type { TraceWindow } from '../../workloads/window-pool';
import { openWindows } from '../../workloads/workload-source';
import { fetchTrace, MICROSOFT_URLS, TRACE_CREDIT } from './fetch-trace';

export interface TraceChoice {
  /** Without one, Microsoft's trace is downloaded, or taken from the cache. */
  readonly trace?: string;
  readonly mirror?: URL;
  readonly cache?: string;
}

/** The windows that the paper's workloads are drawn from, and a description that credits them. */
export async function openTrace({
  trace,
  mirror,
  cache,
}: TraceChoice): Promise<{ path: string; windows: readonly TraceWindow[]; arrivals: string }> {
  const path = trace ?? (await fetchTrace(mirror ? [mirror] : MICROSOFT_URLS, cache));
  const { windows, notices, description } = await openWindows(TABLE_III_SHAPE, path);
  printNotices({ notices });
  if (trace !== undefined) return { path, windows, arrivals: description };
  const origin = mirror ? `from ${mirror.host}, a mirror of` : 'of';
  return { path, windows, arrivals: `${description} ${origin} ${TRACE_CREDIT}` };
}
