import { HOST_METRIC_NAMES } from '../../core/protocol/host-sample';
import type { DeviceCounters } from '../counters';
import type { Metrics } from '../reading';
import { countOf, keyedCountOf, rowsOf, TICK_MS } from './kernel-text';
import type { Machine } from './machine';

type ProcCounters = DeviceCounters<keyof Metrics>;

/** In the order of the columns of /proc/stat. */
export const CPU_TIME_NAMES = HOST_METRIC_NAMES.slice(0, 8);

// These hold no hardware, or pass on traffic that another device counts again.
const VIRTUAL_DISK = /^(loop|ram|zram|dm-|md|zd|bcache|sr|fd)\d/;
const VIRTUAL_INTERFACE =
  /^(lo$|veth|docker|br|virbr|bond|team|tun|tap|ifb|wg|cni|cali|flannel|cilium|lxc|vxlan)|\./;

/** CPU times in ms for each core that is online, by its number. */
export function readCoreTimes(machine: Machine): ProcCounters {
  const cores = new Map<string, Metrics>();
  for (const line of machine.readText('/proc/stat')?.match(/^cpu\d+ .*/gm) ?? []) {
    const [label = '', ...ticks] = line.split(/\s+/);
    const times = CPU_TIME_NAMES.map((name, column) => [name, countOf(ticks[column]) * TICK_MS]);
    cores.set(label.slice('cpu'.length), Object.fromEntries(times));
  }
  return cores;
}

export function readContextSwitches(machine: Machine): ProcCounters {
  const switches = keyedCountOf(machine.readText('/proc/stat'), 'ctxt');
  return new Map([['host', { cpu_ctx_switches: switches }]]);
}

/** systeminformation has no merged operations, and only a sum that jumps when a disk is added. */
export function readDisks(machine: Machine): ProcCounters {
  const rows = rowsOf(machine.readText('/proc/diskstats')).map((row) => row.slice(2));
  const names = new Set(rows.map(([name]) => name));
  const disks = new Map<string, Metrics>();
  for (const [name = '', ...fields] of rows) {
    // sda1 is part of sda and nvme0n1p1 of nvme0n1, but nvme0n10 is a disk.
    const parent = /^(.*\d)p\d+$/.exec(name)?.[1] ?? /^(.*\D)\d+$/.exec(name)?.[1];
    if (VIRTUAL_DISK.test(name) || (parent !== undefined && names.has(parent))) continue;
    disks.set(name, {
      disk_read: countOf(fields[0]),
      disk_read_merged: countOf(fields[1]),
      disk_read_time: countOf(fields[3]),
      disk_write: countOf(fields[4]),
      disk_write_merged: countOf(fields[5]),
      disk_write_time: countOf(fields[7]),
    });
  }
  return disks;
}

/**
 * Process 1's interfaces, which are the host's even from a container, if it shares the host's
 * process ids. systeminformation sees only those of its own network namespace.
 */
export function readInterfaces(machine: Machine): ProcCounters {
  const text = machine.readText('/proc/1/net/dev') ?? machine.readText('/proc/net/dev');
  const interfaces = new Map<string, Metrics>();
  for (const [, name = '', counters] of text?.matchAll(/^ *([^\s:]+):(.*)/gm) ?? []) {
    if (VIRTUAL_INTERFACE.test(name)) continue;
    const fields = rowsOf(counters)[0] ?? [];
    interfaces.set(name, { net_byte_recv: countOf(fields[0]), net_byte_sent: countOf(fields[8]) });
  }
  return interfaces;
}
