import { dirname, join } from 'node:path';
import { InputError } from '../core/input-error';
import { HEURISTICS } from '../core/policies/heuristics';
import { NetworkPolicy } from '../core/policies/network';
import type { PolicyDefinition } from '../core/policies/policy';

const SHIPPED_MODELS = ['faasrank', 'whiskrank'];

export const DEFAULT_POLICY = 'faasrank';
export const POLICY_NAMES = [...HEURISTICS.map(({ name }) => name), ...SHIPPED_MODELS];

/** `nameOrPath` is a heuristic, a shipped model, or the path of an `.onnx` or `.mjs` file. */
export async function resolvePolicy(nameOrPath: string): Promise<PolicyDefinition> {
  if (/\.onnx$/i.test(nameOrPath)) return networkPolicy(nameOrPath, nameOrPath);
  if (/\.[mc]?js$/i.test(nameOrPath)) {
    const { loadPolicyModule } = await import('../adapters/policy-module.js');
    return loadPolicyModule(nameOrPath);
  }
  const name = nameOrPath.toLowerCase();
  if (SHIPPED_MODELS.includes(name)) {
    const packageRoot = dirname(require.resolve('whiskrank/package.json'));
    return networkPolicy(name, join(packageRoot, 'models', `${name}.onnx`));
  }
  const heuristic = HEURISTICS.find((known) => known.name === name);
  if (heuristic) return heuristic;
  throw new InputError(
    `unknown policy "${nameOrPath}"; use ${POLICY_NAMES.join(', ')} or the path of an .onnx or .mjs file`,
  );
}

async function networkPolicy(name: string, path: string): Promise<PolicyDefinition> {
  const { loadModel } = await import('../adapters/model-file.js');
  const { featureSet, scorer, sha256 } = await loadModel(path);
  const model = { sha256, featureSet: featureSet.name };
  return { name, model, create: () => new NetworkPolicy(featureSet, scorer) };
}
