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
});

export interface LearningCurve {
  /** `validation` is relative to a heuristic; `training` is in seconds. */
  readonly kind: 'validation' | 'training';
  readonly points: readonly Point[];
}

export function trainingLogOf(modelPath: string): string {
  const stem = basename(modelPath).replace(/\.onnx$/i, '');
  return join(dirname(modelPath), stem === 'model' ? 'episodes.jsonl' : `${stem}.episodes.jsonl`);
}

/** From the log that training left beside a model. Undefined if there is none, or it is empty. */
export async function readLearningCurve(modelPath: string): Promise<LearningCurve | undefined> {
  const logPath = trainingLogOf(modelPath);
  const curves = { validation: new ThinnedCurve(), training: new ThinnedCurve() };
  try {
    const file = await open(logPath);
    for await (const text of file.readLines()) {
      if (isLfsPointer(text)) throw new Error(LFS_POINTER);
      const line = parseLine(text);
      if (!line) continue;
      curves.training.add(line.episode, line.meanFctMs / 1000);
      if (typeof line.validation === 'number') curves.validation.add(line.episode, line.validation);
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new InputError(`cannot read the training log ${logPath}: ${messageOf(error)}`);
  }
  return (['validation', 'training'] as const)
    .map((kind) => ({ kind, points: curves[kind].points() }))
    .find(({ points }) => points.length > 0);
}

/** A run that is killed, or still going, can leave half a line. */
function parseLine(text: string): z.infer<typeof lineSchema> | undefined {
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
