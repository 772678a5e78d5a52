/** Cumulative counters by device: a core, a disk, an interface or a cgroup. */
export type DeviceCounters<Name extends string> = ReadonlyMap<
  string,
  Partial<Record<Name, number>>
>;

/**
 * Turns cumulative counters into increases. Each device is compared only with itself, so one that
 * is plugged in, removed or reset drops out for an interval instead of making the sum jump.
 */
export class Counters<Name extends string> {
  private previous: DeviceCounters<Name> = new Map();

  /** The increases since the last call, summed. A name that no device can tell is left out. */
  advance(current: DeviceCounters<Name>): Partial<Record<Name, number>> {
    const sums: Partial<Record<Name, number>> = {};
    for (const [device, counters] of current) {
      const before = this.previous.get(device);
      for (const name of Object.keys(counters) as Name[]) {
        const increase = (counters[name] ?? NaN) - (before?.[name] ?? NaN);
        if (Number.isFinite(increase) && increase >= 0) sums[name] = (sums[name] ?? 0) + increase;
      }
    }
    this.previous = current;
    return sums;
  }
}
