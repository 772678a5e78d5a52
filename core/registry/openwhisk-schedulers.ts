import { fpcSettingsSchema, type FpcDefinition } from '../openwhisk/fpc-settings';
import { Hashing } from '../policies/hashing';
import type { PolicyDefinition } from '../policies/policy';
import { parseSettings } from './settings';

/** OpenWhisk's classic balancer, with no plugin. */
export const STOCK = 'stock';
export const FPC = 'fpc';
export const FPC_TUNED = 'fpc-tuned';

/** The best of `scripts/tune-heuristics.ts` in `service`, on both providers' training data. */
const TUNED_SETTINGS = ['pauseGraceMs=5000', 'checkIntervalMs=20', 'fraction=1'];

/**
 * Reads `stock`, `fpc[:SETTING=VALUE]...` or `fpc-tuned[:SETTING=VALUE]...`. These are OpenWhisk's
 * own schedulers, which the agent cannot run. It gives undefined for any other name.
 */
export function openWhiskSchedulerNamed(
  text: string,
): PolicyDefinition | FpcDefinition | undefined {
  if (/\.(onnx(-\w+)?|[mc]?[jt]s)$/i.test(text)) return undefined;
  const [owner, ...pairs] = text.toLowerCase().split(':') as [string, ...string[]];
  if (owner === STOCK) {
    const { name } = parseSettings(owner, undefined, pairs);
    return { name, create: (random) => new Hashing(random) };
  }
  if (owner !== FPC && owner !== FPC_TUNED) return undefined;
  const { name } = parseSettings(owner, fpcSettingsSchema, pairs);
  const all = [...(owner === FPC_TUNED ? TUNED_SETTINGS : []), ...pairs];
  return { name, fpc: parseSettings(owner, fpcSettingsSchema, all).settings! };
}
