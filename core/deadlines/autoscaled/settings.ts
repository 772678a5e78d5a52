import { z } from 'zod';
import { numberSetting } from '../../policies/rule';

const weight = (fallback: number): z.ZodType<number> => numberSetting(fallback, 0, 1000);

/** The defaults are those of HeROfake's section V-A. docs/deadlines.md describes each. */
export const autoscaledSettingsSchema = z.strictObject({
  /** The calls in flight that one replica on the cheapest hardware is for. */
  concurrency: numberSetting(100, 0.01),
  /** Equation 6. */
  'threshold-time': weight(2 / 3),
  'threshold-energy': weight(1.5 / 6),
  'threshold-price': weight(0.5 / 6),
  /** Equation 7. */
  'scale-time': weight(2 / 3),
  'scale-energy': weight(1.5 / 6),
  'scale-price': weight(0.5 / 6),
  /** Equation 9. */
  'place-penalty': weight(2 / 3),
  'place-energy': weight(0.5 / 6),
  'place-consolidation': weight(1.5 / 6),
});

export type AutoscaledSettings = z.output<typeof autoscaledSettingsSchema>;
