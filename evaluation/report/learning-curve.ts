import { open } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { InputError, messageOf } from '../../lib/input-error';
import { isLfsPointer, LFS_POINTER } from '../../lib/lfs-pointer';
import type { Point } from './series';

const MAX_POINTS = 200;

const lineSchema = z.object({
  v: z.int(),
  episode: z.number(),
  meanFctMs: z.number(),
  validation: z.number().nullish(),
  validationOfStart: z.number().nullish(),
  validationMissRate: z.number().nullish(),
  /** Only training on a real cluster's calls writes this. */
  logs: z.unknown().optional(),
});

type LogLine = z.infer<typeof lineSchema>;

/** A log's curve is of the first of these that any of its lines has. */
const KINDS = ['validation', 'tuned', 'missRate', 'logged', 'training'] as const;
type Kind = (typeof KINDS)[number];

interface Measure {
  readonly label: string;
  /** What the curve is measured against, for a reader who has only the chart. */
  readonly against: string;
  /** The policy whose figure is 1, if the curve is a ratio. */
  readonly rival?: string;
  readonly of: (line: LogLine) => number | null | undefined;
}

export const MEASURES: Readonly<Record<Kind, Measure>> = {
  validation: {
    label: "cost / hiku's",
    against:
      'Measured against hiku on the same simulated validation workloads, as a geometric mean. ' +
      'Cost is mean completion time, or the objective if the network was trained for one.',
    rival: 'hiku',
    of: ({ validation }) => validation,
  },
  tuned: {
    label: "cost / the starting model's",
    against:
      'Measured against the model that it was tuned from, on the same simulated validation ' +
      'workloads, as a geometric mean. Cost is mean completion time, or the objective.',
    rival: 'starting model',
    of: ({ validationOfStart }) => validationOfStart,
  },
  missRate: {
    label: 'runs over their target (%)',
    against: "Measured against each run's target, on the same simulated validation workloads.",
    of: ({ validationMissRate: rate }) => rate && 100 * rate,
  },
  logged: {
    label: 'mean completion time (s)',
    against:
      'Measured against no rival. These are the logged calls that the network learned from, ' +
      'as they were placed at the time.',
    of: ({ logs, meanFctMs }) => (logs === undefined ? undefined : meanFctMs / 1000),
  },
  training: {
    label: 'mean completion time (s)',
    against:
      'Measured against no rival. This is the network as it explored its simulated training ' +
      'workloads, so a change of workload also moves the curve.',
    of: ({ meanFctMs }) => meanFctMs / 1000,
  },
};

export interface LearningCurve {
  readonly kind: Kind;
  readonly points: readonly Point[];
}

export function trainingLogOf(modelPath: string): string {
  const stem = basename(modelPath).replace(/\.onnx$/i, '');
  return join(dirname(modelPath), stem === 'model' ? 'episodes.jsonl' : `${stem}.episodes.jsonl`);
}

/** From the log that training left beside a model. Undefined if there is none, or it is empty. */
export async function readLearningCurve(modelPath: string): Promise<LearningCurve | undefined> {
  const logPath = trainingLogOf(modelPath);
  const curves = KINDS.map((kind) => ({ kind, curve: new ThinnedCurve() }));
  try {
    const file = await open(logPath);
    for await (const text of file.readLines()) {
      if (isLfsPointer(text)) throw new Error(LFS_POINTER);
      const line = parseLine(text);
      if (!line) continue;
      for (const { kind, curve } of curves) {
        const value = MEASURES[kind].of(line);
        if (typeof value === 'number') curve.add(line.episode, value);
      }
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new InputError(`cannot read the training log ${logPath}: ${messageOf(error)}`);
  }
  return curves
    .map(({ kind, curve }) => ({ kind, points: curve.points() }))
    .find(({ points }) => points.length > 0);
}

/** A run that is killed, or still going, can leave half a line. */
function parseLine(text: string): LogLine | undefined {
  try {
    return lineSchema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}

/** Averages neighbours, so that a log of any length takes the same room. */
class ThinnedCurve {
  private groups: { count: number; sumX: number; sumY: number }[] = [];
  private groupSize = 1;

  add(x: number, y: number): void {
    const last = this.groups.at(-1);
    if (last && last.count < this.groupSize) {
      last.count++;
      last.sumX += x;
      last.sumY += y;
      return;
    }
    if (this.groups.length === MAX_POINTS) this.halve();
    this.groups.push({ count: 1, sumX: x, sumY: y });
  }

  points(): Point[] {
    return this.groups.map(({ count, sumX, sumY }) => [sumX / count, sumY / count]);
  }

  private halve(): void {
    this.groupSize *= 2;
    this.groups = Array.from({ length: MAX_POINTS / 2 }, (_, pair) => {
      const [a, b] = [this.groups[2 * pair]!, this.groups[2 * pair + 1]!];
      return { count: a.count + b.count, sumX: a.sumX + b.sumX, sumY: a.sumY + b.sumY };
    });
  }
}
