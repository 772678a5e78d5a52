import { InputError } from '../../lib/input-error';
import type { KeeperDefinition, KeeperRule } from '../containers/keeper';
import { cidre } from '../containers/rivals/cidre';
import { faascache } from '../containers/rivals/faascache';
import { histogram } from '../containers/rivals/histogram';
import { knative } from '../containers/rivals/knative';
import { whiskrank, whiskrankPrepare } from '../containers/whiskrank/whiskrank-keeper';
import { parseModuleName } from './module-names';
import { openWhiskSchedulerNamed, STOCK } from './openwhisk-schedulers';
import { ALL_POLICY_NAMES, parsePolicyName } from './policies';
import { parseSettings } from './settings';

const RULES: readonly KeeperRule[] = [
  ...[faascache, cidre, histogram, knative],
  ...[whiskrank, whiskrankPrepare],
];

/** What a keeper module's path begins with after a policy, since a file's name may have a plus sign. */
const PATH_START = String.raw`\.{0,2}/`;

/** The agent's. The simulator's is `stock`, since a scenario's invokers need not have the plugin. */
export const DEFAULT_KEEPER = whiskrank.name;

export const KEEPER_NAMES: readonly string[] = [STOCK, ...RULES.map(({ name }) => name)];

/** Reads `NAME[:SETTING=VALUE]...`. It gives undefined for `stock`, which is OpenWhisk's own pool. */
export function keeperNamed(text: string): KeeperDefinition | undefined {
  if (parseModuleName(text)) {
    throw new InputError('a keeper module is code, so it takes WHISKRANK_CONTAINERS and a restart');
  }
  const [owner, ...pairs] = text.toLowerCase().split(':') as [string, ...string[]];
  const rule = RULES.find(({ name }) => name === owner);
  if (!rule && owner !== STOCK) {
    throw new InputError(
      `unknown keeper of containers "${text}"; use ${KEEPER_NAMES.join(', ')} or a module's path`,
    );
  }
  const { name, settings } = parseSettings(owner, rule?.settings, pairs);
  return rule && { ...rule, name, create: (pools) => rule.create(pools, settings) };
}

/** Some policies have a plus sign of their own, as `herofake+knative` has. Two then mean a keeper. */
export function keptNameOf(policy: string, keeper: string): string {
  const named =
    parseModuleName(keeper) && !RegExp(`^${PATH_START}`).test(keeper) ? `./${keeper}` : keeper;
  return `${policy}${isPolicyName(`${policy}+${named}`) ? '++' : '+'}${named}`;
}

/** The reverse of `keptNameOf`. The keeper is not checked, so that a wrong one gets its own error. */
export function splitKeeper(text: string): { policy: string; keeper?: string } {
  for (const { index, 0: signs } of text.matchAll(RegExp(`[+]+(?=${PATH_START})`, 'g'))) {
    const [policy, keeper] = [text.slice(0, index), text.slice(index + signs.length)];
    if (parseModuleName(keeper) && (parsePolicyName(policy) ?? openWhiskSchedulerNamed(policy)))
      return { policy, keeper };
  }
  const [, policy, keeper] = /^(.*[^+])\+{1,2}([a-z-]+(?::[^/\\]*)?)$/i.exec(text) ?? [];
  return policy === undefined || isPolicyName(text) ? { policy: text } : { policy, keeper };
}

/** A keeper may follow a rule's settings, so those are not looked at. */
function isPolicyName(text: string): boolean {
  const [name, ...pairs] = text.toLowerCase().split(':');
  return (
    ALL_POLICY_NAMES.includes(name!) &&
    !pairs.some((pair) => RegExp(`[+]([a-z]|${PATH_START})`).test(pair))
  );
}
