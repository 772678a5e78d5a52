import { z } from 'zod';
import { sum } from '../../lib/statistics';

export interface StemCells {
  readonly count: number;
  readonly memoryMb: number;
}

const ENTRY = / *[1-9]\d{0,2} *x *[1-9]\d{2,5} */.source;

/** `WHISKRANK_STEM_CELLS`, which testbed/docker/start-invoker.sh puts into the runtimes manifest. */
export const stemCellsSchema = z
  .string()
  .regex(
    new RegExp(`^(${ENTRY}(,${ENTRY})*)?$`, 'i'),
    'expected COUNTxMB, as in 2x256 or 2x256,1x128',
  )
  .default('')
  .transform((text) =>
    [...text.matchAll(/(\d+) *x *(\d+)/gi)].map(([, count, memoryMb]): StemCells => ({
      count: Number(count),
      memoryMb: Number(memoryMb),
    })),
  )
  .refine(
    (cells) => cells.every(({ memoryMb }) => memoryMb >= 128),
    'each must have 128 MB or more',
  )
  .refine(
    (cells) => new Set(cells.map(({ memoryMb }) => memoryMb)).size === cells.length,
    'each size must be listed once',
  );

/** In the variable's form. Equal sets of stem cells give equal text. */
export function stemCellsText(cells: readonly StemCells[]): string {
  return cells
    .filter(({ count }) => count > 0)
    .sort((a, b) => a.memoryMb - b.memoryMb)
    .map(({ count, memoryMb }) => `${count}x${memoryMb}`)
    .join(',');
}

export function stemCellMemoryMb(cells: readonly StemCells[]): number {
  return sum(cells.map(({ count, memoryMb }) => count * memoryMb));
}
