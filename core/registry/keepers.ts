import { InputError } from '../../lib/input-error';
import type { KeeperDefinition, KeeperRule } from '../containers/keeper';
import { cidre } from '../containers/rivals/cidre';
import { faascache } from '../containers/rivals/faascache';
import { histogram } from '../containers/rivals/histogram';
import { knative } from '../containers/rivals/knative';
import { whiskrank, whiskrankPrepare } from '../containers/whiskrank/whiskrank-keeper';
import { STOCK } from './openwhisk-schedulers';
import { parseSettings } from './settings';

const RULES: readonly KeeperRule[] = [
  ...[faascache, cidre, histogram, knative],
  ...[whiskrank, whiskrankPrepare],
];

/** The agent's. The simulator's is `stock`, since a scenario's invokers need not have the plugin. */
export const DEFAULT_KEEPER = whiskrank.name;

export const KEEPER_NAMES: readonly string[] = [STOCK, ...RULES.map(({ name }) => name)];

/** Reads `NAME[:SETTING=VALUE]...`. It gives undefined for `stock`, which is OpenWhisk's own pool. */
export function keeperNamed(text: string): KeeperDefinition | undefined {
  const [owner, ...pairs] = text.toLowerCase().split(':') as [string, ...string[]];
  const rule = RULES.find(({ name }) => name === owner);
  if (!rule && owner !== STOCK) {
    throw new InputError(`unknown keeper of containers "${text}"; use ${KEEPER_NAMES.join(', ')}`);
  }
  const { name, settings } = parseSettings(owner, rule?.settings, pairs);
  return rule && { ...rule, name, create: (pools) => rule.create(pools, settings) };
}

/** Takes `POLICY+KEEPER` apart. A plus sign before anything else belongs to a file's name. */
export function splitKeeper(text: string): { policy: string; keeper?: string } {
  const [, policy, keeper, owner] = /^(.+)\+(([a-z-]+)(?::[^/\\]*)?)$/i.exec(text) ?? [];
  return KEEPER_NAMES.includes(owner?.toLowerCase() ?? '')
    ? { policy: policy!, keeper }
    : { policy: text };
}
