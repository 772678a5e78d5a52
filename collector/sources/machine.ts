import { readdirSync, readFileSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';
import { currentLoad } from 'systeminformation/cpu-current-load';
import { mem } from 'systeminformation/mem';
import type { Metrics } from '../reading';

export interface HostMemory {
  readonly totalBytes: number;
  readonly freeBytes: number;
  readonly availableBytes: number;
  readonly buffersBytes: number;
  readonly cachedBytes: number;
}

/** All that the collector asks of the operating system. */
export interface Machine {
  /** Undefined if the file cannot be read, as is usual for threads and cgroups that just ended. */
  readText(path: string): string | undefined;
  subfolders(path: string): string[];
  /** The host's CPU times since the last call, and the number of its cores. */
  cpu(): Promise<{ cores: number; times: Metrics }>;
  memory(): Promise<HostMemory>;
  loadAverage(): number | undefined;
}

/** systeminformation repeats its last CPU figures when asked again within 200 ms. */
export const MIN_INTERVAL_MS = 250;

// The files are in kernel memory and never block, and a synchronous read costs far less CPU.
export const thisMachine: Machine = {
  readText(path) {
    try {
      return readFileSync(path, 'utf8');
    } catch {
      return undefined;
    }
  },

  subfolders(path) {
    try {
      const entries = readdirSync(path, { withFileTypes: true });
      return entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name);
    } catch {
      return [];
    }
  },

  async cpu() {
    const load = await currentLoad();
    if (!load?.cpus.length) return { cores: Math.max(1, cpus().length), times: {} };
    const times = {
      cpu_user: load.rawCurrentLoadUser,
      cpu_nice: load.rawCurrentLoadNice,
      cpu_kernel: load.rawCurrentLoadSystem,
      cpu_idle: load.rawCurrentLoadIdle,
      cpu_iowait: load.rawCurrentLoadIowait,
      cpu_irq: load.rawCurrentLoadIrq,
      cpu_steal: load.rawCurrentLoadSteal,
    };
    return { cores: load.cpus.length, times };
  },

  async memory() {
    const { total, free, available, buffers, cached } = await mem();
    return {
      totalBytes: total,
      freeBytes: free,
      availableBytes: available,
      buffersBytes: buffers,
      cachedBytes: cached,
    };
  },

  loadAverage: () => (process.platform === 'win32' ? undefined : loadavg()[0]),
};
