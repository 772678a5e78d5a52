import type { onnx } from 'onnx-proto';
import { encodeModel } from './model-header';

const RUNTIME = { irVersion: 13, opset: 26 };
/**
 * `onnx` stamps a model with its own newest versions, which run ahead of the runtime's. Up to these,
 * they only add types, attributes and operators, and the runtime refuses a model that uses one.
 */
const NEWEST = { irVersion: 14, opset: 29 };

/** The model's bytes, stamped with versions that the runtime reads. */
export function inRuntimeVersions(model: onnx.ModelProto, bytes: Uint8Array): Uint8Array {
  const standard = model.opsetImport.find(({ domain }) => !domain || domain === 'ai.onnx');
  const [irVersion, opset] = [Number(model.irVersion), Number(standard?.version ?? 0)];
  if (irVersion <= RUNTIME.irVersion && opset <= RUNTIME.opset) return bytes;
  if (irVersion > NEWEST.irVersion || opset > NEWEST.opset) {
    throw new Error(
      `it has IR version ${irVersion} and opset ${opset}; ` +
        `export it with at most ${NEWEST.irVersion} and ${NEWEST.opset}`,
    );
  }
  return encodeModel({
    ...model,
    irVersion: Math.min(irVersion, RUNTIME.irVersion),
    opsetImport: model.opsetImport.map((one) =>
      one === standard ? { ...one, version: Math.min(opset, RUNTIME.opset) } : one,
    ),
  });
}
