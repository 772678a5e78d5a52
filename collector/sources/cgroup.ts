import { posix } from 'node:path';
import { parseCoreList } from '../core-list';
import { countOf, keyedCountOf, TICK_MS } from './kernel-text';
import type { Machine } from './machine';

/** One control group, of either version. A figure that cannot be read is NaN. */
export interface Cgroup {
  readonly threadFiles: { folder: string; usageFile: string; threadsFile: string };
  cpuTimes(): { userMs: number; kernelMs: number };
  /** The tightest quota or cpuset of the group and its ancestors, or Infinity. */
  coreLimit(): number;
  /** The limit is the tightest of the group and its ancestors, or Infinity. */
  memory(): { usedBytes: number; cachedBytes: number; limitBytes: number };
  pressureText(): string | undefined;
}

/** `path` is relative to the hierarchies under `root`, and starts with a slash. */
export function openCgroup(machine: Machine, root: string, path: string): Cgroup {
  const isVersion2 = machine.readText(`${root}/cgroup.controllers`) !== undefined;
  return isVersion2 ? version2(machine, root, path) : version1(machine, root, path);
}

function version2(machine: Machine, root: string, path: string): Cgroup {
  const read = (file: string, group = path): string | undefined =>
    machine.readText(posix.join(root, group, file));
  return {
    threadFiles: {
      folder: posix.join(root, path),
      usageFile: 'cpu.stat',
      threadsFile: 'cgroup.threads',
    },
    cpuTimes() {
      const stat = read('cpu.stat');
      return {
        userMs: keyedCountOf(stat, 'user_usec') / 1000,
        kernelMs: keyedCountOf(stat, 'system_usec') / 1000,
      };
    },
    coreLimit() {
      const quotas = lineage(path).map((group) => {
        const [quotaUs, periodUs] = read('cpu.max', group)?.split(' ') ?? [];
        return countOf(quotaUs) / countOf(periodUs);
      });
      return tightest([...quotas, coresIn(read('cpuset.cpus.effective'))]);
    },
    memory: () => ({
      usedBytes: countOf(read('memory.current')),
      cachedBytes: keyedCountOf(read('memory.stat'), 'file'),
      limitBytes: tightest(lineage(path).map((group) => countOf(read('memory.max', group)))),
    }),
    pressureText: () => read('cpu.pressure'),
  };
}

function version1(machine: Machine, root: string, path: string): Cgroup {
  const read = (hierarchy: string, file: string, group = path): string | undefined =>
    machine.readText(posix.join(root, hierarchy, group, file));
  return {
    threadFiles: {
      folder: posix.join(root, 'cpuacct', path),
      usageFile: 'cpuacct.usage',
      threadsFile: 'tasks',
    },
    cpuTimes() {
      const stat = read('cpuacct', 'cpuacct.stat');
      return {
        userMs: keyedCountOf(stat, 'user') * TICK_MS,
        kernelMs: keyedCountOf(stat, 'system') * TICK_MS,
      };
    },
    coreLimit() {
      const quotas = lineage(path).map((group) => {
        const quotaUs = countOf(read('cpu', 'cpu.cfs_quota_us', group));
        return quotaUs > 0 ? quotaUs / countOf(read('cpu', 'cpu.cfs_period_us', group)) : NaN;
      });
      return tightest([...quotas, coresIn(read('cpuset', 'cpuset.effective_cpus'))]);
    },
    memory() {
      const stat = read('memory', 'memory.stat');
      return {
        usedBytes: countOf(read('memory', 'memory.usage_in_bytes')),
        cachedBytes: keyedCountOf(stat, 'total_cache'),
        limitBytes: tightest([keyedCountOf(stat, 'hierarchical_memory_limit')]),
      };
    },
    // Version 1 has no pressure, but a hybrid host keeps the same groups in a version 2 tree too.
    pressureText: () => read('unified', 'cpu.pressure'),
  };
}

function lineage(path: string): string[] {
  return path === '/' ? [path] : [path, ...lineage(posix.dirname(path))];
}

function coresIn(list: string | undefined): number {
  return parseCoreList(list ?? '')?.length ?? NaN;
}

/** "No limit" is spelt `max` or `-1`, and so arrives here as NaN. */
function tightest(limits: number[]): number {
  return Math.min(...limits.filter((limit) => limit > 0));
}
