import { dirname, join } from 'node:path';
import type { SchedulerDefinition } from '../../core/episodes/environment';
import type { PolicyDefinition } from '../../core/policies/policy';
import { keeperNamed, keptNameOf, splitKeeper } from '../../core/registry/keepers';
import { networkDefinition } from '../../core/registry/networks';
import {
  STOCK,
  FPC,
  FPC_TUNED,
  openWhiskSchedulerNamed,
} from '../../core/registry/openwhisk-schedulers';
import { ALL_POLICY_NAMES, parsePolicyName } from '../../core/registry/policies';
import { InputError } from '../../lib/input-error';

/** Opens whatever file the name stands for. ONNX Runtime is loaded only for a network. */
export async function resolvePolicy(nameOrPath: string): Promise<PolicyDefinition> {
  const named = parsePolicyName(nameOrPath);
  if (!named && openWhiskSchedulerNamed(nameOrPath)) {
    throw new InputError(
      `"${nameOrPath}" is OpenWhisk's own scheduler, which only evaluate and compare take`,
    );
  }
  if (!named) throw unknownPolicy(nameOrPath, ALL_POLICY_NAMES);
  if (named.kind === 'rule') return named;
  if (named.kind === 'module') {
    const { loadPolicyModule } = await import('./policy-module.js');
    return loadPolicyModule(named.path);
  }
  const { loadModel } = await import('../onnx/model-file.js');
  return networkDefinition(named.name, await loadModel(modelPathOf(nameOrPath)!));
}

/**
 * Like `resolvePolicy`, but also takes `POLICY+KEEPER`, and OpenWhisk's own schedulers, which the
 * simulator has.
 */
export async function resolveScheduler(text: string): Promise<SchedulerDefinition> {
  const { policy: nameOrPath, keeper: keeperName = STOCK } = splitKeeper(text);
  const own = openWhiskSchedulerNamed(nameOrPath);
  if (!own && !parsePolicyName(nameOrPath)) {
    throw unknownPolicy(text, [...ALL_POLICY_NAMES, STOCK, FPC, FPC_TUNED]);
  }
  const keeper = keeperNamed(keeperName);
  if (own && keeper)
    throw new InputError(`"${nameOrPath}" has no plugin, and so can have no keeper`);
  if (own) return own;
  const policy = await resolvePolicy(nameOrPath);
  return keeper ? { ...policy, name: keptNameOf(policy.name, keeper.name), keeper } : policy;
}

/** Undefined for a policy that is no network. */
export function modelPathOf(policyName: string): string | undefined {
  const named = parsePolicyName(splitKeeper(policyName).policy);
  if (named?.kind === 'model-file') return named.path;
  if (named?.kind !== 'shipped-model') return undefined;
  return join(dirname(require.resolve('whiskrank/package.json')), 'models', `${named.model}.onnx`);
}

function unknownPolicy(text: string, known: readonly string[]): InputError {
  return new InputError(
    `unknown policy "${text}"; use ${known.join(', ')} or the path of an .onnx or .mjs file`,
  );
}
