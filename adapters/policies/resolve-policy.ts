import { dirname, join } from 'node:path';
import type { KeeperDefinition } from '../../core/containers/keeper';
import type { SchedulerDefinition } from '../../core/episodes/environment';
import type { PolicyDefinition } from '../../core/policies/policy';
import { keeperNamed, keptNameOf, splitKeeper } from '../../core/registry/keepers';
import { parseModuleName } from '../../core/registry/module-names';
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
    const { loadPolicyModule } = await import('../modules/load-module.js');
    return loadPolicyModule(named);
  }
  const { loadModel } = await import('../onnx/model-file.js');
  return networkDefinition(named.name, await loadModel(modelPathOf(nameOrPath)!));
}

/** Undefined for `stock`, which is OpenWhisk's own pool. */
export async function resolveKeeper(nameOrPath: string): Promise<KeeperDefinition | undefined> {
  const ofModule = parseModuleName(nameOrPath);
  if (!ofModule) return keeperNamed(nameOrPath);
  return (await import('../modules/load-module.js')).loadKeeperModule(ofModule);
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
  const keeper = await resolveKeeper(keeperName);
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

/** The modules that a policy's or a keeper's name stands for. */
export function modulePathsOf(text: string): string[] {
  const { policy, keeper = STOCK } = splitKeeper(text);
  return [policy, keeper].flatMap((name) => parseModuleName(name)?.path ?? []);
}

function unknownPolicy(text: string, known: readonly string[]): InputError {
  return new InputError(
    `unknown policy "${text}"; use ${known.join(', ')} or the path of an .onnx file or a module`,
  );
}
