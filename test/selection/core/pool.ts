import { Random } from '../../../lib/random';
import { selectionRequestSchema } from '../../../selection/core/messages';
import { resolveSelector } from '../../../selection/core/selectors/registry';
import { VariantPool } from '../../../selection/core/variant-pool';

export const WARM = { callsInFlight: 0, warmSlots: 100, queueMs: 0 };
export const COLD = { ...WARM, warmSlots: 0 };
export const QUICK = { weights: { latency: 1 } };
export const ACCURATE = { weights: { accuracy: 1 } };

export function aVariant(name, statedAccuracy = 0.8, more = {}) {
  return { name, task: 'classify', statedAccuracy, memoryMb: 256, updatedMs: 1, ...more };
}

/** A pool whose loads and clock the test sets. */
export class ScriptedPool {
  readonly pool;
  loads = {};
  nowMs = 0;

  constructor(variants, selector = 'whiskrank') {
    this.pool = new VariantPool(resolveSelector(selector)(new Random(1)));
    this.pool.setVariants(variants);
  }

  select(ask = {}) {
    const parsed = selectionRequestSchema.parse({ task: 'classify', ...ask });
    return this.pool.select(parsed, ({ name }) => this.loads[name] ?? WARM, this.nowMs);
  }

  /** One after the other; gives the names that were chosen. */
  serve(count, ask, feedbackOf) {
    return Array.from({ length: count }, () => {
      const selection = this.select(ask);
      const { name } = selection.candidate.variant;
      this.pool.report(selection, { outcome: 'ok', ...feedbackOf(name, selection) }, this.nowMs);
      return name;
    });
  }
}
