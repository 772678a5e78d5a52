import { onnx } from 'onnx-proto';
import { MODEL_FORMAT } from '../../core/features/model-format';
import { NETWORK_INPUTS, type NetworkInputs } from '../../core/registry/networks';

/**
 * The inputs that a model declares. What it declares wrongly is refused here, since the runtime's
 * own messages are written for its developers.
 */
export function declaredInputsOf(bytes: Uint8Array): NetworkInputs {
  const { metadataProps, graph } = decode(bytes);
  const featureSet = featureSetOf(new Map(metadataProps.map(({ key, value }) => [key, value])));
  valueNamed(MODEL_FORMAT.scoresOutput, 'output', graph?.output);
  const input = valueNamed(MODEL_FORMAT.input, 'input', graph?.input);
  const [rows, width, ...more] = input.shape?.dim ?? [];
  const wanted = featureSet.featureNames.length;
  if ((rows && !width) || more.length > 0) {
    throw new Error(`its input must have two axes, [rows, ${wanted}]`);
  }
  if (sizeOf(width) > 0 && sizeOf(width) !== wanted) {
    throw new Error(`it takes ${sizeOf(width)} inputs a row, but ${featureSet.name} has ${wanted}`);
  }
  if (sizeOf(rows) > 0) {
    throw new Error(
      `its number of rows is fixed at ${sizeOf(rows)}, but there is one for each candidate; ` +
        'export it with a dynamic first axis (in PyTorch, dynamic_shapes)',
    );
  }
  return featureSet;
}

function decode(bytes: Uint8Array): onnx.ModelProto {
  try {
    return onnx.ModelProto.decode(bytes);
  } catch {
    throw new Error('it is not an ONNX file, or it is cut off');
  }
}

function featureSetOf(metadata: ReadonlyMap<unknown, string | null | undefined>): NetworkInputs {
  const { version, versionKey, featureSetKey } = MODEL_FORMAT;
  if (metadata.get(versionKey) !== version) {
    const found = metadata.get(versionKey) ?? 'none';
    throw new Error(`its metadata must set ${versionKey} to ${version} (found ${found})`);
  }
  const name = metadata.get(featureSetKey);
  const featureSet = NETWORK_INPUTS.find((known) => known.name === name);
  if (featureSet) return featureSet;
  const known = NETWORK_INPUTS.map((set) => set.name).join(', ');
  throw new Error(`its ${featureSetKey} must be one of ${known} (found ${name ?? 'none'})`);
}

function valueNamed(
  name: string,
  kind: string,
  values: readonly onnx.IValueInfoProto[] | null | undefined,
): onnx.TypeProto.ITensor {
  const value = values?.find((one) => one.name === name);
  if (!value) {
    const found = values?.slice(0, 5).map((one) => one.name);
    throw new Error(`it needs an ${kind} named "${name}" (found ${found?.join(', ') || 'none'})`);
  }
  const tensor = value.type?.tensorType ?? {};
  // The runtime infers a type that is left out.
  if (tensor.elemType && tensor.elemType !== onnx.TensorProto.DataType.FLOAT) {
    throw new Error(`its ${kind} "${name}" must be float32`);
  }
  return tensor;
}

/** Not above 0 for an axis of any size. */
function sizeOf(axis: onnx.TensorShapeProto.IDimension | undefined): number {
  return Number(axis?.dimValue ?? 0);
}
