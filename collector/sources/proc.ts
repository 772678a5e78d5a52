import { HOST_METRIC_NAMES } from '../../core/protocol/host-sample';
import type { DeviceCounters } from '../counters';
import type { CoreTimes, Metrics } from '../reading';
import { countOf, keyedCountOf, TICK_MS } from './kernel-text';
import type { Machine } from './machine';

type ProcCounters = DeviceCounters<keyof Metrics>;

/** In the order of the columns of /proc/stat. */
const CPU_TIME_NAMES = HOST_METRIC_NAMES.slice(0, 8);

// Virtual devices hold no hardware, or pass on traffic that another device counts again.
const PHYSICAL_DISK_LINE =
  /^ *\d+ +\d+ +(?!(?:loop|ram|zram|dm-|md|zd|bcache|sr|fd)\d)(\S+) (.*)/gm;
const VIRTUAL_INTERFACE =
  /^(lo$|veth|docker|br|virbr|bond|team|tun|tap|ifb|wg|cni|cali|flannel|cilium|lxc|vxlan)|\./;

export function readStat(machine: Machine): { cores: CoreTimes; switches: ProcCounters } {
  const text = machine.readText('/proc/stat');
  const cores = new Map<string, Metrics>();
  for (const line of text?.match(/^cpu\d+ .*/gm) ?? []) {
    const words = line.split(' ');
    const times: Metrics = {};
    CPU_TIME_NAMES.forEach((name, column) => (times[name] = countOf(words[column + 1]) * TICK_MS));
    cores.set(words[0]!.slice('cpu'.length), times);
  }
  return { cores, switches: new Map([['host', { cpu_ctx_switches: keyedCountOf(text, 'ctxt') }]]) };
}

/** systeminformation has no merged operations, and only a sum that jumps when a disk is added. */
export function readDisks(machine: Machine): ProcCounters {
  const rows = [...(machine.readText('/proc/diskstats')?.matchAll(PHYSICAL_DISK_LINE) ?? [])];
  const names = new Set(rows.map((row) => row[1]));
  const disks = new Map<string, Metrics>();
  for (const [, name = '', counters = ''] of rows) {
    // sda1 is part of sda and nvme0n1p1 of nvme0n1, but nvme0n10 is a disk.
    const parent = /^(.*\d)p\d+$/.exec(name)?.[1] ?? /^(.*\D)\d+$/.exec(name)?.[1];
    if (parent !== undefined && names.has(parent)) continue;
    const fields = counters.split(' ');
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
  for (const [, name = '', counters = ''] of text?.matchAll(/^ *([^\s:]+):(.*)/gm) ?? []) {
    if (VIRTUAL_INTERFACE.test(name)) continue;
    const fields = counters.trim().split(/ +/);
    interfaces.set(name, { net_byte_recv: countOf(fields[0]), net_byte_sent: countOf(fields[8]) });
  }
  return interfaces;
}
