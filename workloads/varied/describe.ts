import { mean } from '../../lib/statistics';
import type { InvokerSpec, Scenario } from '../scenario';
import type { Workload } from '../workload';

/** One line that tells a drawn scenario from the others. */
export function describeDrawn({ invokers }: Scenario, workload: Workload): string {
  const { functions, arrivals, warmUpMs } = workload;
  const runMs = mean(arrivals.map(({ functionIndex }) => functions[functionIndex]!.runMs));
  const callsPerSecond = (1000 * arrivals.length) / arrivals.at(-1)!.atMs;
  return [
    `${warmUpMs ? 'warm' : 'empty'} cluster of ${invokers.map(describeGroup).join(' and ')}`,
    `${functions.length} function${functions.length === 1 ? '' : 's'}`,
    `${rounded(callsPerSecond)} calls a second of ${rounded(runMs)} ms`,
  ].join('; ');
}

function describeGroup(group: InvokerSpec): string {
  const quirks = [
    group.speed !== 1 && `speed ${rounded(group.speed)}`,
    group.outsideLoad && 'outside load',
    group.outages && 'outages',
    !group.collector && 'no collectors',
  ];
  const size = [`${rounded(group.cores)} cores`, `${rounded(group.memoryMb / 1024)} GB`];
  return `${group.count} x (${[...size, ...quirks.filter((quirk) => quirk)].join(', ')})`;
}

function rounded(value: number): number {
  return Number(value.toPrecision(2));
}
