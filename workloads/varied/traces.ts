import { basename, resolve } from 'node:path';
import { InputError } from '../../lib/input-error';
import { RANDOMISED_SHAPE } from '../randomised';
import { readServiceTrace } from '../service/read-service-trace';
import { serviceFilesOf } from '../service/service-files';
import type { ServiceTrace } from '../service/service-trace';
import { syntheticTrace } from '../synthetic/generate-days';
import { notifier, traceFilesOf } from '../traces/read-trace';
import type { TraceWindow } from '../window-pool';
import type { WorkloadSource } from '../workload';
import { openWindows } from '../workload-source';

const SAMPLE = { functions: 800, seed: 1 };
const SYNTHETIC_MINUTES = 1440;

/** What varied scenarios take their arrivals from. */
export interface Traces extends Pick<WorkloadSource, 'description' | 'synthetic' | 'notices'> {
  /** The functions of each trace that `service` can play. */
  readonly services: readonly ServiceTrace[];
  /** Quiet hours of all of them. */
  readonly windows: readonly TraceWindow[];
}

/** With no path, the arrivals are synthetic. Only scenarios in service need `services`. */
export async function openTraces(paths: readonly string[], withServices = true): Promise<Traces> {
  if (paths.length === 0) {
    const services = withServices ? [syntheticTrace(SYNTHETIC_MINUTES, SAMPLE)] : [];
    return { ...(await openWindows(RANDOMISED_SHAPE)), services };
  }
  const services: ServiceTrace[] = [];
  const notices: string[] = [];
  let windows: readonly TraceWindow[] = [];
  for (const path of paths) {
    const opened = await openWindows(RANDOMISED_SHAPE, path);
    windows = windows.concat(opened.windows);
    notices.push(...opened.notices);
    if (!withServices) continue;
    try {
      services.push(await readServiceTrace(path, SAMPLE, notifier(notices)));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      notices.push(`no scenario in service is drawn from ${path}: ${error.message}`);
    }
  }
  const description = paths.map((path) => nameAmong(paths, path)).join(', ');
  return { description, synthetic: false, notices: [...new Set(notices)], services, windows };
}

/** All that `openTraces` reads for one path. A trace that `service` refuses still gives its windows. */
export async function variedFilesOf(path: string): Promise<readonly string[]> {
  try {
    return (await serviceFilesOf(path)).csvPaths;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return traceFilesOf(path);
  }
}

/** Providers' folders are often named alike, such as `train`, and then need their parents' names. */
function nameAmong(paths: readonly string[], path: string): string {
  const nameOf = (one: string): string => basename(resolve(one));
  const isShared = paths.some((other) => other !== path && nameOf(other) === nameOf(path));
  return isShared ? `${nameOf(resolve(path, '..'))}/${nameOf(path)}` : nameOf(path);
}
