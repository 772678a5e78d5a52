import { readdirSync, readFileSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';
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
  /** The host's CPU times since the last call, and its cores. Only for a host without /proc. */
  cpu(): Promise<{ cores: number; times: Metrics }>;
  memory(): Promise<HostMemory>;
  loadAverage(): number | undefined;
}

/** systeminformation repeats its last CPU figures when asked again within 200 ms. */
export const MIN_INTERVAL_MS = 250;

// The files are in kernel memory and never block, and a synchronous read costs far less CPU.
// systeminformation reads much that is not needed here, so it serves only hosts without /proc.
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
    const { currentLoad } = await import('systeminformation/cpu-current-load');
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
    const fromProc = parseMeminfo(this.readText('/proc/meminfo'));
    if (fromProc) return fromProc;
    const { mem } = await import('systeminformation/mem');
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

/** The first five lines, which have been in this order since Linux 3.14. */
const MEMINFO_START =
  /^MemTotal: +(\d+) kB\nMemFree: +(\d+) kB\nMemAvailable: +(\d+) kB\nBuffers: +(\d+) kB\nCached: +(\d+)/;

function parseMeminfo(text: string | undefined): HostMemory | undefined {
  const match = MEMINFO_START.exec(text ?? '');
  if (!match) return undefined;
  const bytesOn = (line: number): number => Number(match[line]) * 1024;
  return {
    totalBytes: bytesOn(1),
    freeBytes: bytesOn(2),
    availableBytes: bytesOn(3),
    buffersBytes: bytesOn(4),
    cachedBytes: bytesOn(5),
  };
}
