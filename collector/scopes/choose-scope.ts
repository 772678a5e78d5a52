import { InputError } from '../../lib/input-error';
import { BYTES_PER_MB } from '../../lib/units';
import type { CollectorConfig } from '../config';
import type { Scope } from '../reading';
import type { Machine } from '../sources/machine';
import { readStat } from '../sources/proc';
import { CgroupScope } from './cgroup-scope';
import { CoresScope } from './cores-scope';
import { HostScope } from './host-scope';

export function chooseScope(config: CollectorConfig, machine: Machine): Scope {
  const { WHISKRANK_CGROUP: path, WHISKRANK_CORES: cores } = config;
  if (cores) checkCores(cores, machine);
  if (path === undefined) return cores ? new CoresScope(machine, cores) : new HostScope(machine);

  const { WHISKRANK_CGROUP_ROOT: root, WHISKRANK_CGROUP_MEMORY_MB: memoryMb } = config;
  // The group may come later, with its first container, but the hierarchy must be there now.
  const markers = [`${root}/cgroup.controllers`, `${root}/cpuacct/cpuacct.usage`];
  if (markers.every((marker) => machine.readText(marker) === undefined)) {
    throw new InputError(`WHISKRANK_CGROUP_ROOT: no cgroup hierarchy is mounted at ${root}`);
  }
  const memoryBytes = memoryMb === undefined ? undefined : memoryMb * BYTES_PER_MB;
  return new CgroupScope(machine, { root, path, cores, memoryBytes });
}

function checkCores(cores: readonly number[], machine: Machine): void {
  const online = readStat(machine).cores;
  const absent = cores.find((core) => !online.has(String(core)));
  if (absent !== undefined) {
    throw new InputError(
      `WHISKRANK_CORES: core ${absent} is not among the ${online.size} that /proc/stat lists`,
    );
  }
}
