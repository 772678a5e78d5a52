import type { KeeperDefinition } from '../../core/containers/keeper';
import type { PolicyDefinition } from '../../core/policies/policy';
import type { ModuleName } from '../../core/registry/module-names';
import { InputError, messageOf } from '../../lib/input-error';
import { keeperOfModule } from './keeper-module';
import { oneLine } from './module-exports';
import { importModule } from './module-file';
import { policyOfModule } from './policy-module';

export async function loadPolicyModule(name: ModuleName): Promise<PolicyDefinition> {
  return policyOfModule(await exportsOf('policy', name), name);
}

export async function loadKeeperModule(name: ModuleName): Promise<KeeperDefinition> {
  return keeperOfModule(await exportsOf('keeper', name), name);
}

function exportsOf(kind: string, { path }: ModuleName): Promise<object> {
  return importModule(path).catch((error: unknown) => {
    throw new InputError(`cannot use the ${kind} module ${path}: ${oneLine(messageOf(error))}`);
  });
}
