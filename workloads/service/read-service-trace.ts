import { basename } from 'node:path';
import { InputError } from '../../lib/input-error';
import type { Notify } from '../traces/layout';
import { openFiles } from '../traces/read-trace';
import { readCalls } from './read-calls';
import { readCounts } from './read-counts';
import type { SampleSettings } from './sample';
import { serviceFilesOf } from './service-files';
import type { ServiceTrace } from './service-trace';

/** Reads a trace of any layout, with what its companion files say of its functions. */
export async function readServiceTrace(
  path: string,
  settings: SampleSettings,
  notify: Notify,
): Promise<ServiceTrace> {
  const { csvPaths, imported } = await serviceFilesOf(path, notify);
  const files = await openFiles(path, csvPaths);
  const contents = files.map((file) => file.contents);
  const counts = contents.filter((one) => one.kind === 'counts');
  const calls = contents.filter((one) => one.kind === 'calls');
  const companions = contents.filter((one) => one.kind === 'companion');
  if (counts.length > 0 && calls.length > 0) {
    throw new InputError(
      `${path}: some files have counts and some a row for each call; pass one kind`,
    );
  }
  const used = files.filter((file) => file.contents.kind === 'companion' && file.contents.read);
  const trace =
    calls.length > 0
      ? await readCalls(calls, imported?.functions, settings, notify)
      : await readCounts(counts, companions, settings, notify);
  if (trace.functions.length === 0) throw new InputError(`${path}: the trace has no call`);
  if (calls.length > 0 && used.length > 0) {
    const names = used.map((file) => basename(file.path)).join(', ');
    notify(`skipped, since they go only with a trace of counts: ${names}`);
  }
  return trace;
}
