import { dirname, join } from 'node:path';
import { InputError } from '../../lib/input-error';
import { AUTOSCALED_NAMES } from '../../core/deadlines/autoscaled/definitions';
import { heuristicNamed, HEURISTICS } from '../../core/policies/heuristics';
import type { PolicyDefinition } from '../../core/policies/policy';
import { MAPPERS } from '../../core/workflows/darly/moves';
import { FIXED_NAMES } from '../../core/workflows/fixed-plans';

const SHIPPED_MODELS = ['faasrank', 'whiskrank', 'whiskrank-deadline', 'darly'];
/** After a network's name or path: that it may hold calls, or its mapper. */
const SUFFIX = new RegExp(`-(${['hold', ...MAPPERS].join('|')})$`, 'i');
const FILE_ENDING = /\.([mc]?js|onnx)$/i;
const HOLD_SUFFIX = /-hold$/i;

export const DEFAULT_POLICY = 'whiskrank';
/** Those that aim at completion time alone. */
export const POLICY_NAMES = [
  ...HEURISTICS.map(({ name }) => name),
  ...['faasrank', 'whiskrank', 'whiskrank-hold'],
];
const ALL_NAMES = [
  ...POLICY_NAMES,
  'whiskrank-deadline',
  ...AUTOSCALED_NAMES,
  'darly',
  ...MAPPERS.map((mapper) => `darly-${mapper}`),
  ...FIXED_NAMES,
];

/** Whether resolving the name opens no file of the user's. */
export function isBuiltIn(name: string): boolean {
  if (FILE_ENDING.test(name.replace(SUFFIX, ''))) return false;
  return ALL_NAMES.includes(name) || heuristicNamed(name) !== undefined;
}

/** `nameOrPath` is a heuristic, a shipped model, or the path of an `.onnx` or `.mjs` file. */
export async function resolvePolicy(nameOrPath: string): Promise<PolicyDefinition> {
  if (/\.[mc]?js$/i.test(nameOrPath)) {
    const { loadPolicyModule } = await import('./policy-module.js');
    return loadPolicyModule(nameOrPath);
  }
  const name = FILE_ENDING.test(nameOrPath.replace(SUFFIX, ''))
    ? nameOrPath
    : nameOrPath.toLowerCase();
  const modelPath = modelPathOf(name);
  if (modelPath) return networkPolicy(name, modelPath);
  const heuristic = heuristicNamed(name);
  if (heuristic) return heuristic;
  throw new InputError(
    `unknown policy "${nameOrPath}"; use ${ALL_NAMES.join(', ')} or the path of an .onnx or .mjs file`,
  );
}

/** Undefined for a policy that is no network. */
export function modelPathOf(policyName: string): string | undefined {
  const network = policyName.replace(SUFFIX, '');
  if (/\.onnx$/i.test(network)) return network;
  if (!SHIPPED_MODELS.includes(network)) return undefined;
  return join(dirname(require.resolve('whiskrank/package.json')), 'models', `${network}.onnx`);
}

export function mayHold(networkName: string): boolean {
  return HOLD_SUFFIX.test(networkName);
}

async function networkPolicy(name: string, path: string): Promise<PolicyDefinition> {
  const { loadModel, networkDefinition } = await import('../onnx/model-file.js');
  return networkDefinition(name, await loadModel(path), mayHold(name));
}
