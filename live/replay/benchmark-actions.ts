import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { ActionDefinition, OpenWhiskApi } from '../../adapters/openwhisk/api';
import { ANNOTATIONS } from '../../core/protocol/wishes';
import type { FunctionSpec } from '../../workloads/workload';
import type { Scale } from './scale';

/**
 * The benchmark actions have a package of their own, so that they never overwrite a user's actions.
 */
export const PACKAGE = 'whiskrank';
const SOURCE_PATH = join(
  dirname(require.resolve('whiskrank/package.json')),
  'testbed',
  'actions',
  'benchmark.js',
);
/** OpenWhisk's least, standard and greatest time limits. */
const MIN_TIMEOUT_MS = 100;
const STANDARD_TIMEOUT_MS = 60_000;
const MAX_TIMEOUT_MS = 300_000;
const TOLERATED_SLOWDOWN = 20;
/** A worker thread holds about 10 MB; the rest is left to the runtime. */
const MEMORY_MB_PER_THREAD = 32;

/** What testbed/actions/benchmark.js reads. */
export interface ActionSettings {
  readonly initCpuMs: number;
  readonly runCpuMs: number;
  readonly sleepMs: number;
  readonly threads: number;
}

export function actionPath(spec: FunctionSpec): string {
  return `${PACKAGE}/${spec.name}`;
}

/** Sleep costs the host nothing, so it is not scaled. `createMs` is up to the real Docker. */
export function actionSettings(spec: FunctionSpec, scale: Scale): ActionSettings {
  const threadsInMemory = Math.floor(spec.memoryMb / MEMORY_MB_PER_THREAD);
  return {
    initCpuMs: spec.initMs * scale.workScale,
    runCpuMs: spec.runMs * spec.threads * scale.workScale,
    sleepMs: spec.runMs * Math.max(0, 1 - spec.threads),
    threads: Math.max(1, Math.min(Math.ceil(spec.threads), scale.maxThreads, threadsInMemory)),
  };
}

/** The function's own time limit, as far as OpenWhisk allows it, or else a generous one. */
export function timeoutMsOf(spec: FunctionSpec, scale: Scale): number {
  const { initCpuMs, runCpuMs, sleepMs, threads } = actionSettings(spec, scale);
  const slowestMs = TOLERATED_SLOWDOWN * Math.max(initCpuMs, runCpuMs / threads + sleepMs);
  const wantedMs = spec.timeoutMs ?? Math.max(slowestMs, STANDARD_TIMEOUT_MS);
  return Math.ceil(Math.min(Math.max(wantedMs, MIN_TIMEOUT_MS), MAX_TIMEOUT_MS));
}

export async function defineAction(spec: FunctionSpec, scale: Scale): Promise<ActionDefinition> {
  const settings = actionSettings(spec, scale);
  return {
    kind: 'nodejs:default',
    code: `const settings = ${JSON.stringify(settings)};\n${await readFile(SOURCE_PATH, 'utf8')}`,
    memoryMb: spec.memoryMb,
    timeoutMs: timeoutMsOf(spec, scale),
    // Collecting logs would keep the container busy after each run.
    logsMb: 0,
    // Its QoS class goes with each call.
    annotations: {
      [ANNOTATIONS.deadlineMs]: spec.deadlineMs,
      [ANNOTATIONS.requires]: spec.requires,
      [ANNOTATIONS.prefers]: spec.prefers,
      [ANNOTATIONS.dataZone]: spec.dataZone,
    },
  };
}

/** Always updates the actions, so that no replay finds a warm container. */
export async function deployActions(
  api: Pick<OpenWhiskApi, 'putPackage' | 'putAction'>,
  specs: Iterable<FunctionSpec>,
  scale: Scale,
): Promise<void> {
  await api.putPackage(PACKAGE);
  for (const spec of specs) await api.putAction(actionPath(spec), await defineAction(spec, scale));
}
