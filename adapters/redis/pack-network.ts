import type { PolicyDefinition } from '../../core/policies/policy';
import { MAX_SWAPPED_MODEL_MB, type SwapOrder } from '../../core/protocol/swap';
import { isBuiltIn, networkUseOf } from '../../core/registry/policies';
import { InputError } from '../../lib/input-error';
import { BYTES_PER_MB } from '../../lib/units';
import { modelPathOf } from '../policies/resolve-policy';

/** The policy's network in the form that a swap order carries through Redis; null for a heuristic. */
export async function packNetwork(policy: PolicyDefinition): Promise<SwapOrder['network']> {
  if (!policy.model && isBuiltIn(policy.name)) return null;
  if (!policy.model) {
    throw new InputError('a policy module is code, so it takes WHISKRANK_POLICY and a restart');
  }
  const { readModelBytes } = await import('../onnx/model-bytes.js');
  const bytes = Buffer.from(await readModelBytes(modelPathOf(policy.name)!));
  if (bytes.length > MAX_SWAPPED_MODEL_MB * BYTES_PER_MB) {
    throw new InputError(
      `a model above ${MAX_SWAPPED_MODEL_MB} MB takes WHISKRANK_POLICY and a restart`,
    );
  }
  return { onnxBase64: bytes.toString('base64'), holds: networkUseOf(policy.name).holds };
}
