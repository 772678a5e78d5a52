import type { PolicyDefinition } from '../policies/policy';
import type { Rule } from '../policies/rule';
import { MAPPERS, type Mapper } from '../workflows/darly/moves';
import { parseModuleName, type ModuleName } from './module-names';
import * as rulesByExport from './rules';
import { parseSettings } from './settings';

export const DEFAULT_MODEL = 'whiskrank';
export const DEFAULT_POLICY = `${DEFAULT_MODEL}-hold`;
const SHIPPED_MODELS: readonly string[] = [
  'faasrank',
  'whiskrank',
  'whiskrank-44',
  'whiskrank-deadline',
  'darly',
];
/** After a network's name or path: that it may hold calls, or its mapper. */
const NETWORK_SUFFIX = new RegExp(`-(${['hold', ...MAPPERS].join('|')})$`, 'i');
/** The order of the rules in tables. Any other comes after these, by name. */
const TABLE_ORDER: readonly string[] = [
  ...['hashing', 'greedy', 'round-robin', 'least-connections', 'static-rank', 'hiku', 'hiku-hold'],
  ...['hermod', 'ch-rlu', 'power-of-two', 'earliest-finish', 'earliest-finish-hold', 'random'],
];

const RULES: readonly Rule[] = Object.values(rulesByExport)
  .flat()
  .sort((a, b) => placeOf(a) - placeOf(b) || (a.name < b.name ? -1 : 1));

/** The rules that aim at completion time alone, with their default settings. */
export const HEURISTICS: readonly PolicyDefinition[] = RULES.filter(({ aim }) => !aim).map((rule) =>
  definitionOf(rule, []),
);

/** The rules and shipped models that aim at completion time alone. */
export const POLICY_NAMES: readonly string[] = [
  ...HEURISTICS.map(({ name }) => name),
  ...['faasrank', 'whiskrank', 'whiskrank-hold'],
];

export const ALL_POLICY_NAMES: readonly string[] = [
  ...POLICY_NAMES,
  ...['whiskrank-44', 'whiskrank-44-hold'],
  ...['whiskrank-deadline', 'darly', ...MAPPERS.map((mapper) => `darly-${mapper}`)],
  ...RULES.filter(({ aim }) => aim).map(({ name }) => name),
];

/** How a network is to be used. */
export interface NetworkUse {
  readonly holds: boolean;
  readonly mapper: Mapper | undefined;
}

/** What a policy's name stands for. Files are named, and not opened. */
export type NamedPolicy =
  | ({ readonly kind: 'rule' } & PolicyDefinition)
  | ({ readonly kind: 'shipped-model'; readonly name: string; readonly model: string } & NetworkUse)
  | ({ readonly kind: 'model-file'; readonly name: string; readonly path: string } & NetworkUse)
  | ({ readonly kind: 'module'; readonly name: string } & ModuleName);

/**
 * Reads `RULE[:SETTING=VALUE]...`, `MODEL[-SUFFIX]`, `PATH.onnx[-SUFFIX]` or a module's name. Letter case
 * matters only in a path and in a module's settings. It gives undefined for an unknown name, and throws for a bad setting.
 */
export function parsePolicyName(text: string): NamedPolicy | undefined {
  const ofModule = parseModuleName(text);
  if (ofModule) return { kind: 'module', name: text, ...ofModule };
  const name = text.toLowerCase();
  const suffix = NETWORK_SUFFIX.exec(name)?.[1];
  const use = { holds: suffix === 'hold', mapper: MAPPERS.find((mapper) => mapper === suffix) };
  const path = text.replace(NETWORK_SUFFIX, '');
  if (/\.onnx$/i.test(path)) return { kind: 'model-file', name: text, path, ...use };
  const model = path.toLowerCase();
  if (SHIPPED_MODELS.includes(model)) return { kind: 'shipped-model', name, model, ...use };
  const [ruleName, ...pairs] = name.split(':');
  const rule = RULES.find((known) => known.name === ruleName);
  return rule && { kind: 'rule', ...definitionOf(rule, pairs) };
}

/** Undefined for any other kind of policy. */
export function ruleNamed(text: string): PolicyDefinition | undefined {
  const named = parsePolicyName(text);
  return named?.kind === 'rule' ? named : undefined;
}

/** Whether the name stands for something of ours, and so opens no file of the user's. */
export function isBuiltIn(text: string): boolean {
  const kind = parsePolicyName(text)?.kind;
  return kind === 'rule' || kind === 'shipped-model';
}

/** Neither holding nor a mapper, for a policy that is no network. */
export function networkUseOf(text: string): NetworkUse {
  const named = parsePolicyName(text);
  return named && 'holds' in named ? named : { holds: false, mapper: undefined };
}

function placeOf({ name }: Rule): number {
  return TABLE_ORDER.includes(name) ? TABLE_ORDER.indexOf(name) : TABLE_ORDER.length;
}

function definitionOf(rule: Rule, pairs: readonly string[]): PolicyDefinition {
  const { name, settings } = parseSettings(rule.name, rule.settings, pairs);
  return { name, create: (random) => rule.create(random, settings) };
}
