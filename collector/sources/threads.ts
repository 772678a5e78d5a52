import type { Cgroup } from './cgroup';
import { countOf } from './kernel-text';
import type { Machine } from './machine';

/** Caps the cost of one scan, whatever an action forks. */
const MAX_THREADS_READ = 4096;
const MAX_GROUPS_READ = 1024;

export interface ThreadScan {
  readonly runnable: number | undefined;
  /** The threads, processes and groups that it had to look at. */
  readonly entriesRead: number;
}

interface Task {
  /** Running, waiting for a core or waiting for a disk: what Linux counts as load. */
  readonly isLoad: boolean;
  readonly cpuTicks: number;
  readonly threads: number;
  readonly core: number;
}

function readTask(machine: Machine, folder: string): Task | undefined {
  const text = machine.readText(`${folder}/stat`);
  if (text === undefined) return undefined;
  // The name before the last bracket is the task's own choice, and may hold spaces and brackets.
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ', 37);
  return {
    isLoad: fields[0] === 'R' || fields[0] === 'D',
    cpuTicks: countOf(fields[11]) + countOf(fields[12]),
    threads: countOf(fields[17]),
    core: countOf(fields[36]),
  };
}

/** Counts a cgroup's runnable threads. It skips groups that used no CPU, such as idle containers. */
export class CgroupThreads {
  private usageByFolder = new Map<string, string>();
  private hasSeenThread = false;

  constructor(private readonly machine: Machine) {}

  /** No count if the group is absent, or works while its threads are hidden from this process. */
  scan(group: Cgroup): ThreadScan {
    const { folder, usageFile, threadsFile } = group.threadFiles;
    const previous = this.usageByFolder;
    const current = new Map<string, string>();
    const threadIds: string[] = [];
    const folders = [folder];
    for (let index = 0; index < Math.min(folders.length, MAX_GROUPS_READ); index++) {
      const path = folders[index] as string;
      const usage = this.machine.readText(`${path}/${usageFile}`);
      if (usage === undefined) continue;
      current.set(path, usage);
      if (usage === previous.get(path)) continue;
      threadIds.push(...(this.machine.readText(`${path}/${threadsFile}`)?.match(/\d+/g) ?? []));
      folders.push(...this.machine.subfolders(path).map((name) => `${path}/${name}`));
    }
    this.usageByFolder = current;
    if (!current.has(folder)) return { runnable: undefined, entriesRead: 0 };

    const tasks = threadIds
      .slice(0, MAX_THREADS_READ)
      .map((id) => readTask(this.machine, `/proc/${id}/task/${id}`));
    this.hasSeenThread ||= tasks.some((task) => task !== undefined);
    const hasWorked = previous.has(folder) && previous.get(folder) !== current.get(folder);
    const isHidden = hasWorked && !this.hasSeenThread;
    const runnable = isHidden ? undefined : tasks.filter((task) => task?.isLoad).length;
    return { runnable, entriesRead: current.size + tasks.length };
  }
}

/** Counts the runnable threads on some cores. It skips processes that used no CPU. */
export class CoreThreads {
  private ticksByProcess = new Map<string, number>();

  constructor(
    private readonly machine: Machine,
    private readonly cores: ReadonlySet<number>,
  ) {}

  /** No count if most of the host's threads are hidden from this process. */
  scan(): ThreadScan {
    const previous = this.ticksByProcess;
    this.ticksByProcess = new Map();
    const threadFolders: string[] = [];
    let visibleThreads = 0;
    for (const id of this.machine.subfolders('/proc')) {
      const task = /^\d+$/.test(id) ? readTask(this.machine, `/proc/${id}`) : undefined;
      if (!task) continue;
      visibleThreads += task.threads;
      this.ticksByProcess.set(id, task.cpuTicks);
      // The collector is always running when it looks, which says nothing about the invoker.
      if (Number(id) === process.pid) continue;
      if (!task.isLoad && task.cpuTicks === previous.get(id)) continue;
      const folder = `/proc/${id}/task`;
      threadFolders.push(...this.machine.subfolders(folder).map((name) => `${folder}/${name}`));
    }
    const hostThreads = countOf(/\/(\d+)/.exec(this.machine.readText('/proc/loadavg') ?? '')?.[1]);
    const processes = this.ticksByProcess.size;
    if (!(visibleThreads >= hostThreads / 2))
      return { runnable: undefined, entriesRead: processes };
    const tasks = threadFolders
      .slice(0, MAX_THREADS_READ)
      .map((folder) => readTask(this.machine, folder));
    const runnable = tasks.filter((task) => task?.isLoad && this.cores.has(task.core)).length;
    return { runnable, entriesRead: processes + tasks.length };
  }
}
