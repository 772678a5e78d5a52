import { COLD_CAUSES, FAILURES } from '../core/episodes/call-result';
import type { Comparison, PolicySummary } from './comparison';
import type { MemoryMatch } from './matching-memory';
import { isInService, type ClusterFacts, type Outcome } from './outcome';
import {
  comparisonTable,
  duration,
  percent,
  range,
  signedPercent,
  type Section,
  type TextTable,
} from './tables';

/** A head, and a policy's cell under it, which is null if the run cannot know. */
export type Column = readonly [head: string, cellOf: (row: PolicySummary) => string | null];

export const DELAY_TITLE = 'Added delay';
export const COMPLETION_TITLE = 'Completion time';
export const COLD_STARTS_TITLE = 'Cold starts';

/** For the terminal and the report alike. The first is what the scenario is judged by. */
export function figureSections(outcome: Outcome): [Section, ...Section[]] {
  const { comparison } = outcome;
  const completion = {
    title: COMPLETION_TITLE,
    table: comparisonTable(comparison),
    notes: [],
  };
  const delay = delaySection(comparison);
  const others = [coldStartsSection, failuresSection, resourcesSection]
    .map((sectionOf) => sectionOf(comparison))
    .filter((section) => section !== undefined);
  const [leading, ...rest] = isInService(outcome)
    ? [delay!, ...others, completion]
    : [completion, ...(delay ? [delay] : []), ...others];
  return [{ ...leading, notes: [...leading.notes, ...guardNotes(comparison)] }, ...rest];
}

/** A row for each policy, and a column for each run. */
export function overviewSection(outcomes: readonly Outcome[]): Section {
  const names = outcomes.flatMap(({ comparison }) => comparison.policies.map((row) => row.policy));
  const cellOf = (name: string, { comparison }: Outcome): string => {
    const row = comparison.policies.find(({ policy }) => policy === name);
    if (!row) return '';
    const { meanDelayMs, meanFctMs, coldStartRate, failedCalls } = row;
    const time = meanDelayMs === null ? `${duration(meanFctMs)} in all` : duration(meanDelayMs);
    const failed = failedCalls > 0 ? [`${failedCalls} failed`] : [];
    return [time, percent(coldStartRate), ...failed].join(', ');
  };
  return {
    title: 'Mean added delay and cold starts in every run',
    table: {
      head: ['policy', ...outcomes.map(({ run }) => run.label!)],
      rows: [...new Set(names)].map((name) => [name, ...outcomes.map((of) => cellOf(name, of))]),
      keyColumns: 1,
    },
    notes: [],
  };
}

export function clusterText({
  invokers,
  cores,
  memoryMb,
  functions,
  warmUpMs,
}: ClusterFacts): string {
  const start = warmUpMs > 0 ? `warmed up for ${span(warmUpMs)}` : 'no warm-up';
  const size = `${Number(cores.toFixed(2))} cores and ${gigabytes(memoryMb)} in all`;
  return `${counted(invokers, 'invoker')} with ${size}, ${counted(functions, 'function')}, ${start}`;
}

/** Undefined if OpenWhisk's own rules kept all containers. */
export function keepersText({ policies }: Comparison): string | undefined {
  const keepers = [...new Set(policies.flatMap(({ keeper }) => keeper ?? []))];
  if (keepers.length === 0) return undefined;
  return `Keepers of containers: ${keepers.join(', ')}. They need the plugin in the invokers.`;
}

/** Leaves out the columns that no policy has a figure for. */
export function tableOf(rows: readonly PolicySummary[], columns: readonly Column[]): TextTable {
  const known = columns.filter(([, cellOf]) => rows.some((row) => cellOf(row) !== null));
  return {
    head: ['policy', ...known.map(([head]) => head)],
    rows: rows.map((row) => [row.policy, ...known.map(([, cellOf]) => cellOf(row) ?? 'unknown')]),
  };
}

export function matchOf({ matchingMemory }: Comparison, name: string): MemoryMatch | undefined {
  return matchingMemory?.policies.find(({ policy }) => policy === name);
}

export function matchColumn(comparison: Comparison): Column {
  return [
    'memory to match stock',
    ({ policy }) => {
      const match = matchOf(comparison, policy);
      return match ? memoryShareText(match) : null;
    },
  ];
}

export function memoryShareText({ memoryShare, bound }: MemoryMatch): string {
  const share = `${Math.round(100 * memoryShare)} %`;
  return bound === null ? share : bound === 'at-most' ? `${share} or less` : `over ${share}`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

function guardNotes({ policies }: Comparison): string[] {
  return policies
    .filter(({ guardTrips }) => guardTrips)
    .map(
      ({ policy, guardTrips }) =>
        `The guard tripped ${counted(guardTrips!, 'time')} under ${policy}, ` +
        'so OpenWhisk placed some of its calls.',
    );
}

function delaySection({
  policies,
  reference,
  confidence,
  replay,
}: Comparison): Section | undefined {
  if (policies.some(({ meanDelayMs }) => meanDelayMs === null)) return undefined;
  const interval = `${100 * confidence} % interval`;
  const differenceOf = ({ policy, relativeDelayDifference: share }: PolicySummary): string => {
    if (policy === reference || share === null) return '';
    return replay?.withheld ? 'withheld' : `${signedPercent(share)} %`;
  };
  return {
    title: DELAY_TITLE,
    table: tableOf(policies, [
      ['mean', (row) => duration(row.meanDelayMs!)],
      [
        interval,
        (row) =>
          range(row.meanDelayIntervalMs, (ms) => duration(ms, row.meanDelayMs!).split(' ')[0]!),
      ],
      [`vs ${reference}`, differenceOf],
      [
        interval,
        (row) =>
          row.policy === reference || replay?.withheld
            ? ''
            : range(row.relativeDelayDifferenceInterval, signedPercent),
      ],
      ['p95', (row) => duration(row.p95DelayMs!)],
      ['p99', (row) => duration(row.p99DelayMs!)],
    ]),
    notes: ["Added delay is a call's completion time less its own run time, warm and alone."],
  };
}

function coldStartsSection({ policies }: Comparison): Section {
  const causes = COLD_CAUSES.filter((cause) =>
    policies.some((row) => row.coldStartsByCause?.[cause]),
  );
  const hasFailures = policies.some(({ failedCalls }) => failedCalls > 0);
  return {
    title: COLD_STARTS_TITLE,
    table: tableOf(policies, [
      ['share', (row) => percent(row.coldStartRate)],
      ['calls', (row) => `${row.coldStarts}`],
      ...causes.map((cause): Column => [
        cause,
        (row) => textOf(row.coldStartsByCause?.[cause], String),
      ]),
    ]),
    notes: [hasFailures ? 'The share counts each failed call as cold.' : 'No call failed.'],
  };
}

function failuresSection({ policies }: Comparison): Section | undefined {
  if (policies.every((row) => row.failedCalls + row.actionErrors === 0)) return undefined;
  return {
    title: 'Failed calls',
    table: tableOf(policies, [
      ['failed', (row) => `${row.failedCalls}`],
      ...FAILURES.map((cause): Column => [cause, (row) => `${row.failedCallsByCause[cause]}`]),
      ["actions' own errors", (row) => `${row.actionErrors}`],
    ]),
    notes: ["A failed call counts as at least 60 s of delay. An action's own error is no failure."],
  };
}

function resourcesSection(comparison: Comparison): Section | undefined {
  const { policies, matchingMemory } = comparison;
  const hasPrepared = policies.some(({ preparations }) => preparations);
  const times = (slowdown: number): string => slowdown.toFixed(slowdown < 100 ? 2 : 0);
  const table = tableOf(policies, [
    ['slowdown', (row) => textOf(row.meanSlowdown, times)],
    ['its p99', (row) => textOf(row.p99Slowdown, times)],
    ['containers', (row) => textOf(row.containerStarts, String)],
    ['prepared', (row) => (hasPrepared ? `${row.preparations}` : null)],
    ['unused', (row) => (hasPrepared ? `${row.unusedPreparations}` : null)],
    ['memory held', (row) => textOf(row.meanMemoryHeldMb, gigabytes)],
    matchColumn(comparison),
  ]);
  if (table.head.length === 1) return undefined;
  const hasUsage = policies[0]!.containerStarts !== null;
  return {
    title: hasUsage ? 'Slowdown and memory' : 'Slowdown',
    table,
    notes: [
      'Slowdown is completion time over run time.',
      ...(hasUsage ? ['"Containers" counts every one that was started.'] : []),
      ...(hasPrepared ? ['"Unused" are the prepared ones that were gone before any call.'] : []),
      ...(matchingMemory ? [matchingNote(comparison)] : []),
    ],
  };
}

function matchingNote({ matchingMemory }: Comparison): string {
  const { episodes, targetDelayMs } = matchingMemory!;
  const played = episodes === 1 ? 'episode' : `${episodes} episodes`;
  return (
    `"Memory to match stock" is the share of this cluster's memory with which a policy adds ` +
    `${duration(targetDelayMs)}, as stock does with all of it. It is estimated from the first ${played}.`
  );
}

function textOf(
  value: number | null | undefined,
  format: (value: number) => string,
): string | null {
  return typeof value === 'number' ? format(value) : null;
}

function gigabytes(megabytes: number): string {
  return `${(megabytes / 1024).toFixed(1)} GB`;
}

function span(ms: number): string {
  return ms < 60_000 ? `${ms / 1000} s` : `${Number((ms / 60_000).toFixed(1))} min`;
}
