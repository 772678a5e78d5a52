import { randomUUID } from 'node:crypto';
import type { OpenWhiskApi, StoredAction } from '../../adapters/openwhisk/api';
import { pollUntil } from '../../adapters/process/pause';
import { InputError } from '../../lib/input-error';
import {
  DEFAULT_HARDWARE,
  estimatedJoules,
  type MachineFacts,
} from '../../core/protocol/machine-facts';
import { ANNOTATIONS } from '../../core/protocol/wishes';
import { mean, percentile } from '../../lib/statistics';
import type { HardwareProfile } from '../../core/view/starting-profiles';
import { PACKAGE } from '../../live/replay/benchmark-actions';

/**
 * Longer than OpenWhisk waits, under its longest time limit, before it completes a call by force.
 */
const RECORD_TIMEOUT_MS = 700_000;
/**
 * If this many calls meant for a class of invoker ran elsewhere, the class is full, down, or
 * forbidden to the action.
 */
const MAX_STRAY_CALLS = 3;
/** Under a policy that spreads calls, each invoker of the class may have to start cold first. */
const MAX_EXTRA_CALLS = 20;
/** The copy must not become a web action, nor follow the original's preferences. */
const DROPPED_ANNOTATIONS = ['web-export', ANNOTATIONS.prefers, ANNOTATIONS.dataZone];

export interface Profiler {
  readonly api: OpenWhiskApi;
  readonly machines: ReadonlyMap<number, MachineFacts>;
  readonly invokerOf: (callId: string) => Promise<number>;
  readonly parameters: object;
  readonly coldCalls: number;
  readonly warmCalls: number;
  readonly signal: AbortSignal;
  readonly log: (line: string) => void;
}

interface Measurement {
  readonly machine: MachineFacts | undefined;
  readonly isCold: boolean;
  readonly runMs: number;
  /** All that comes before the run. */
  readonly delayMs: number;
}

/** Measures a copy of the action on each class of hardware, one call at a time. */
export async function profileAction(
  profiler: Profiler,
  action: StoredAction,
): Promise<Record<string, HardwareProfile>> {
  const { api, machines, log } = profiler;
  const { exec, limits, parameters } = action;
  const copyPath = `${PACKAGE}/_profile-${randomUUID()}`;
  const kept = action.annotations.filter(({ key }) => !DROPPED_ANNOTATIONS.includes(key));
  const profiles: [string, HardwareProfile][] = [];
  await api.putPackage(PACKAGE);
  try {
    for (const hardware of [...new Set([...machines.values()].map(classOf))].sort()) {
      log(`measuring ${action.name} on ${hardware}`);
      const annotations = [...kept, { key: ANNOTATIONS.prefers, value: [hardware] }];
      const update = (): Promise<void> =>
        api.storeAction(copyPath, { exec, limits, parameters, annotations });
      const profile = await profileOn(profiler, hardware, copyPath, update);
      if (profile) profiles.push([hardware, profile]);
      else log(`warning: too few calls of ${action.name} ran on ${hardware}, so it is left out`);
    }
  } finally {
    await api.deleteAction(copyPath).catch(() => log(`warning: ${copyPath} may be left over`));
  }
  return Object.fromEntries(profiles);
}

function classOf({ hardware = DEFAULT_HARDWARE }: MachineFacts): string {
  return hardware;
}

async function profileOn(
  profiler: Profiler,
  hardware: string,
  copyPath: string,
  update: () => Promise<void>,
): Promise<HardwareProfile | undefined> {
  const { coldCalls, warmCalls } = profiler;
  const cold: Measurement[] = [];
  const warm: Measurement[] = [];
  let strayCalls = 0;
  for (let call = 0; cold.length < coldCalls || warm.length < warmCalls; call++) {
    if (strayCalls >= MAX_STRAY_CALLS || call >= coldCalls + warmCalls + MAX_EXTRA_CALLS) return;
    // An update retires the copy's containers.
    if (cold.length < coldCalls) await update();
    const measurement = await measure(profiler, copyPath);
    const { machine, isCold } = measurement;
    if (machine && classOf(machine) === hardware) (isCold ? cold : warm).push(measurement);
    else strayCalls++;
  }
  const median = (some: Measurement[], figure: 'runMs' | 'delayMs'): number =>
    percentile(
      some.map((one) => one[figure]),
      0.5,
    );
  const runMs = Math.max(1, median(warm, 'runMs'));
  const coldMs = median(cold, 'delayMs') + median(cold, 'runMs');
  const joules = mean(warm.map(({ machine }) => estimatedJoules(machine!, runMs, 1)));
  return {
    runMs,
    startMs: Math.max(0, coldMs - median(warm, 'delayMs') - runMs),
    ...(joules >= 0 && { energyJoules: Number(joules.toPrecision(4)) }),
  };
}

async function measure(profiler: Profiler, path: string): Promise<Measurement> {
  const { api, signal } = profiler;
  const answer = await api.invoke(path, profiler.parameters);
  if (answer.kind !== 'accepted') {
    const how = answer.kind === 'refused' ? `refused a call (HTTP ${answer.status})` : 'is silent';
    throw new InputError(`OpenWhisk ${how}; try the action with wsk`);
  }
  const { activationId } = answer;
  const invoker = await profiler.invokerOf(activationId);
  const record = await pollUntil(
    () => api.getActivation(activationId),
    (found) => found !== undefined || signal.aborted,
    RECORD_TIMEOUT_MS,
  );
  if (signal.aborted) throw new InputError('interrupted');
  if (!record) throw new InputError(`activation ${activationId} left no record`);
  if (!record.response.success) {
    throw new InputError(
      `activation ${activationId} failed (${record.response.status}); give its input with --parameters`,
    );
  }
  const figureOf = (name: string): number | undefined =>
    record.annotations.find(({ key }) => key === name)?.value as number | undefined;
  const initMs = figureOf('initTime');
  return {
    machine: profiler.machines.get(invoker),
    isCold: initMs !== undefined,
    runMs: record.duration - (initMs ?? 0),
    delayMs: (figureOf('waitTime') ?? 0) + (initMs ?? 0),
  };
}
