import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../lib/input-error';
import { ActionGroups } from './action-groups';
import { planCpu, type CpuPlan } from './cpu-plan';
import { ensureCredentials } from './credentials';
import { describeEngine, occupyCgroup, removeContainers } from './docker';
import { pause } from '../../adapters/process/pause';
import {
  CGROUP_ROOT,
  CPU_SUMMARY_FILE,
  CREDENTIALS_FOLDER,
  HEALTHY_FILE,
  PLAN_FOLDER,
  type TestbedSettings,
} from './settings';

const RENEW_INTERVAL_MS = 2000;

/** Prepares the Docker host, holds the invokers to their CPU until `signal`, and cleans up. */
export async function runHost(settings: TestbedSettings, signal: AbortSignal): Promise<void> {
  const { WHISKRANK_PROJECT: project, WHISKRANK_INVOKERS: invokers } = settings;
  rmSync(HEALTHY_FILE, { force: true });
  ensureCredentials(CREDENTIALS_FOLDER);
  const engine = await describeEngine();
  const groups = new ActionGroups(CGROUP_ROOT, engine.CgroupDriver, project);
  const ids = Array.from({ length: invokers }, (_, id) => id);
  const label = `whiskrank.actions=${project}`;
  try {
    const canLimit = await createGroups(groups, ids, settings.WHISKRANK_RUNTIME_IMAGE, label);
    const { NCPU: hostCores, CPUSet: canPin } = engine;
    const plan = planCpu({ mode: settings.WHISKRANK_CPU, invokers, hostCores, canPin, canLimit });
    if (canLimit) for (const id of ids) groups.limit(id, plan.quotaCores);
    await removeContainers(label);
    writePlan(plan, settings.WHISKRANK_INVOKER_MEMORY_MB, canLimit ? groups : undefined, label);
    console.log(plan.summary);
    writeFileSync(HEALTHY_FILE, '');
    await keepLimits(groups, canLimit ? ids : [], plan, signal);
  } finally {
    // Compose does not know the action containers, and cannot remove its network while one of them
    // is left.
    console.log(`Removed ${await removeContainers(label)} action containers that were left.`);
    try {
      groups.remove();
    } catch (error) {
      console.error(`Could not remove the cgroups: ${messageOf(error)}`);
    }
  }
}

/**
 * Has Docker create the cgroups, because only it knows how under each cgroup driver. False if they
 * cannot be used.
 */
async function createGroups(
  groups: ActionGroups,
  ids: number[],
  image: string,
  label: string,
): Promise<boolean> {
  try {
    for (const id of ids) {
      await occupyCgroup(groups.dockerParent(id), image, label);
      groups.limit(id, undefined);
    }
    return true;
  } catch (error) {
    console.error(`The invokers cannot have cgroups of their own: ${messageOf(error)}`);
    return false;
  }
}

/** The invokers' and collectors' start scripts read these files. */
function writePlan(
  plan: CpuPlan,
  memoriesMb: number[],
  groups: ActionGroups | undefined,
  label: string,
): void {
  for (const file of readdirSync(PLAN_FOLDER)) rmSync(join(PLAN_FOLDER, file));
  for (const [id, memoryMb] of memoriesMb.entries()) {
    const lines = [
      `CGROUP=${groups?.path(id) ?? ''}`,
      `CGROUP_PARENT=${groups?.dockerParent(id) ?? ''}`,
      `CORES=${plan.coreRanges?.[id] ?? ''}`,
      `MEMORY_MB=${memoryMb}`,
      `LABEL=${label}`,
    ];
    writeFileSync(join(PLAN_FOLDER, `invoker${id}.env`), `${lines.join('\n')}\n`);
  }
  writeFileSync(CPU_SUMMARY_FILE, plan.summary);
}

/**
 * Sets the limits again and again, because systemd restores its own values whenever it reloads or
 * remakes a slice.
 */
async function keepLimits(
  groups: ActionGroups,
  ids: number[],
  plan: CpuPlan,
  signal: AbortSignal,
): Promise<void> {
  const failing = new Set<number>();
  while (await pause(RENEW_INTERVAL_MS, signal)) {
    for (const id of ids) {
      try {
        groups.limit(id, plan.quotaCores);
        failing.delete(id);
      } catch (error) {
        if (!failing.has(id)) console.error(`Cannot limit invoker ${id}: ${messageOf(error)}`);
        failing.add(id);
      }
    }
  }
}
