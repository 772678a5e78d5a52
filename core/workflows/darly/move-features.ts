import { squash } from '../../features/squash';
import type { InvokerView } from '../../view/invoker-view';
import { resourcesOf, type Plan } from '../workflow-state';
import { loadOf, type Move } from './moves';

const FEATURE_NAMES = [
  'last_quotient',
  'spread',
  ...['now', 'after'].flatMap((when) =>
    ['quotient', 'margin', 'invokers', 'replicas', 'fewest_replicas'].map(
      (name) => `${name}_${when}`,
    ),
  ),
  'margin_with_starts',
  'scale_up',
  'scale_down',
  'migrate',
  'stage_share',
  ...['from', 'to'].flatMap((end) => ['load', 'pressure', 'cores'].map((name) => `${end}_${name}`)),
];

/** A row for each move, so that one network serves any cluster, workflow and mapper. */
export const DARLY_INPUTS = { name: `darly-${FEATURE_NAMES.length}`, featureNames: FEATURE_NAMES };

/** Where a workflow stands after a run. */
export interface Situation {
  /** The first is to stay. */
  readonly moves: readonly Move[];
  readonly lastMs: number;
  /** Of the run that has ended, and of the next. */
  readonly lastTargetMs: number;
  readonly targetMs: number;
  /** The mean error of the estimates of runs, and the mean absolute error. */
  readonly biasMs: number;
  readonly spreadMs: number;
  /** The most that a plan could use. */
  readonly invokers: number;
  readonly replicas: number;
  readonly nowMs: number;
}

const MAX_MARGIN_SPREADS = 8;
/**
 * Estimates are scaled down to this. Otherwise, under a heavy load, every move's inputs would be
 * clipped to the same value.
 */
const MAX_QUOTIENT_NOW = 1.25;
const MIN_SPREAD_SHARE = 0.02;

/** docs/formats.md defines each. */
export function moveFeatures(situation: Situation): Float32Array {
  const { moves, targetMs, biasMs, nowMs } = situation;
  const spreadMs = Math.max(situation.spreadMs, MIN_SPREAD_SHARE * targetMs);
  const shrink = Math.min(
    1,
    (MAX_QUOTIENT_NOW * targetMs) / Math.max(1, moves[0]!.estimate.totalMs + biasMs),
  );
  const quotient = (ms: number): number =>
    Math.max(-2, Math.min(2, 2 * Math.log(Math.max(1, ms) / targetMs)));
  const margin = (ms: number): number =>
    Math.max(-2, Math.min(2, (2 * (targetMs - ms)) / spreadMs / MAX_MARGIN_SPREADS));
  const ofPlan = ({ plan, estimate }: Move): number[] => {
    const { invokers, replicas } = resourcesOf(plan);
    const expectedMs = shrink * (estimate.totalMs + biasMs);
    return [
      quotient(expectedMs),
      margin(expectedMs),
      Math.log(situation.invokers / invokers),
      Math.log(situation.replicas / replicas),
      1 / fewestReplicasOf(plan),
    ];
  };
  const ofInvoker = (invoker: InvokerView | undefined): number[] =>
    invoker
      ? [
          Math.min(2, loadOf(invoker)),
          invoker.freshSample(nowMs)?.cpuPressure ?? 0,
          squash(invoker.work.host.cores) / 2,
        ]
      : [0, 0, 0];

  const shared = [
    quotient(situation.lastMs),
    Math.min(2, (10 * spreadMs) / targetMs),
    ...ofPlan(moves[0]!),
  ];
  const { stagesMs, totalMs } = moves[0]!.estimate;
  const features = new Float32Array(moves.length * FEATURE_NAMES.length);
  moves.forEach((move, index) => {
    const { kind, stage, estimate } = move;
    const row = shared.concat(
      ofPlan(move),
      margin(shrink * (estimate.totalMs + estimate.startMs + biasMs)),
      [kind === 'scale-up', kind === 'scale-down', kind === 'migrate'].map(Number),
      stage === undefined ? 0 : stagesMs[stage]! / totalMs,
      ofInvoker(move.from),
      ofInvoker(move.to),
    );
    features.set(row, index * FEATURE_NAMES.length);
  });
  return features;
}

/**
 * The fewest replicas on any invoker in use, which says how near the plan is to freeing an invoker.
 */
function fewestReplicasOf(plan: Plan): number {
  const counts = new Map<number, number>();
  for (const id of plan.flat()) counts.set(id, (counts.get(id) ?? 0) + 1);
  return Math.min(...counts.values());
}
