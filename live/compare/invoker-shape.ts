import { InputError } from '../../lib/input-error';
import { sum } from '../../lib/statistics';
import type { Scenario } from '../../workloads/scenario';
import { stemCellsText, type StemCells } from '../testbed-services/stem-cells';

/** The Compose testbed's invokers, which are all alike. */
export interface InvokerShape {
  readonly count: number;
  readonly memoryMb: number;
  readonly maxActionMb: number;
  readonly stemCells: readonly StemCells[];
}

export function describeShape({ count, memoryMb, stemCells }: InvokerShape): string {
  const cells = stemCells.length > 0 ? ` with the stem cells ${stemCellsText(stemCells)} MB` : '';
  return `${count} invokers of ${memoryMb} MB${cells}`;
}

/** Throws unless the scenario has these invokers, or `calibrate` would fit the wrong cluster. */
export function checkShape({ name, invokers, platform }: Scenario, shape: InvokerShape): void {
  const count = sum(invokers.map((group) => group.count));
  if (count !== shape.count || invokers.some((group) => group.memoryMb !== shape.memoryMb)) {
    throw new InputError(
      `the testbed has ${describeShape(shape)}, and the scenario "${name}" must ` +
        'have the same; change it, or WHISKRANK_INVOKERS and WHISKRANK_INVOKER_MEMORY_MB',
    );
  }
  if (platform.stemCells.some(({ reactive }) => reactive)) {
    throw new InputError(
      `the testbed's stem cells have a fixed count; remove "reactive" from the scenario "${name}"`,
    );
  }
  const [has, wanted] = [shape.stemCells, platform.stemCells].map(stemCellsText);
  if (has !== wanted) {
    throw new InputError(
      `the testbed's stem cells are ${has || 'none'}, and those of the scenario "${name}" are ` +
        `${wanted || 'none'}; change its platform.stemCells, or WHISKRANK_STEM_CELLS`,
    );
  }
}

/**
 * A stem cell keeps its name once an action has taken it. But each that is taken is replaced, so
 * there are then more of that name than there should be.
 */
export function areOnlyStemCells(
  containers: readonly { name: string; state: string }[],
  { count, stemCells }: InvokerShape,
): boolean {
  return (
    containers.length === count * sum(stemCells.map((cells) => cells.count)) &&
    containers.every(({ name, state }) => name.includes('_prewarm_') && state === 'running')
  );
}
