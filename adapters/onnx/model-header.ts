import { onnx } from 'onnx-proto';
import { MODEL_FORMAT } from '../../core/features/model-format';
import { NETWORK_INPUTS, type NetworkInputs } from '../../core/registry/networks';
import { isLfsPointer, LFS_POINTER } from '../../lib/lfs-pointer';

const NOT_ONNX = 'it is not an ONNX file, or it is cut off';

export interface ModelHeader {
  readonly featureSet: NetworkInputs;
  /** The graph's own names for its rows of features and of scores. */
  readonly input: string;
  readonly output: string;
}

/**
 * What a model declares. What it declares wrongly is refused here, since the runtime's own messages
 * are written for its developers.
 */
export function headerOf({ metadataProps, graph }: onnx.ModelProto): ModelHeader {
  if (!graph) throw new Error(NOT_ONNX);
  // Some exporters list the weights among the inputs.
  const weights = new Set(graph.initializer?.map(({ name }) => name));
  const inputs = graph.input?.filter(({ name }) => !weights.has(name)) ?? [];
  if (inputs.length !== 1) throw new Error(`it must have one input (found ${namesOf(inputs)})`);
  const input = inputs[0]!;
  const output = scoresOf(graph.output ?? []);
  const [rows, width, ...more] = tensorOf(input, 'input').shape?.dim ?? [];
  tensorOf(output, 'output');
  if ((rows && !width) || more.length > 0) {
    throw new Error('its input must have two axes: a row for each candidate, and the features');
  }
  const metadata = new Map(metadataProps.map(({ key, value }) => [key, value]));
  const featureSet = featureSetOf(metadata, sizeOf(width));
  if (sizeOf(rows) > 0) {
    throw new Error(
      `its number of rows is fixed at ${sizeOf(rows)}, but there is one for each candidate; ` +
        'export it with a dynamic first axis (in PyTorch, dynamic_shapes=[{0: "rows"}])',
    );
  }
  return { featureSet, input: input.name!, output: output.name! };
}

export function decodeModel(bytes: Uint8Array): onnx.ModelProto {
  if (isLfsPointer(bytes)) throw new Error(LFS_POINTER);
  try {
    return onnx.ModelProto.decode(bytes);
  } catch {
    throw new Error(NOT_ONNX);
  }
}

/** Our schema of ONNX lacks the later fields of local functions, and would drop them. */
export function encodeModel(model: onnx.IModelProto): Uint8Array {
  if (!model.functions?.length) return onnx.ModelProto.encode(model).finish();
  throw new Error('it has local functions; inline them, with onnx.inliner');
}

/** Exporters write no metadata of ours. No two sets are equally wide, so the width then tells. */
function featureSetOf(
  metadata: ReadonlyMap<unknown, string | null | undefined>,
  width: number,
): NetworkInputs {
  const { version, versionKey, featureSetKey } = MODEL_FORMAT;
  const found = metadata.get(versionKey) ?? version;
  if (found !== version) throw new Error(`its ${versionKey} must be ${version} (found ${found})`);
  const known = NETWORK_INPUTS.map((set) => set.name).join(', ');
  const name = metadata.get(featureSetKey);
  const featureSet = NETWORK_INPUTS.find((set) =>
    name === undefined ? set.featureNames.length === width : set.name === name,
  );
  if (!featureSet) {
    throw new Error(
      name === undefined
        ? `it takes ${width || 'any number of'} inputs a row, and must take as many as one of these names ends in: ${known}`
        : `its ${featureSetKey} must be one of ${known} (found ${name})`,
    );
  }
  const wanted = featureSet.featureNames.length;
  if (width > 0 && width !== wanted) {
    throw new Error(`it takes ${width} inputs a row, but ${featureSet.name} has ${wanted}`);
  }
  return featureSet;
}

function scoresOf(outputs: readonly onnx.IValueInfoProto[]): onnx.IValueInfoProto {
  const { scoresOutput } = MODEL_FORMAT;
  const scores = outputs.find(({ name }) => outputs.length === 1 || name === scoresOutput);
  if (scores) return scores;
  throw new Error(
    `it needs one output, or one named "${scoresOutput}" (found ${namesOf(outputs)})`,
  );
}

function namesOf(values: readonly onnx.IValueInfoProto[]): string {
  const names = values.slice(0, 5).map(({ name }) => name);
  return names.join(', ') || 'none';
}

function tensorOf({ name, type }: onnx.IValueInfoProto, kind: string): onnx.TypeProto.ITensor {
  const tensor = type?.tensorType ?? {};
  // The runtime infers a type that is left out.
  if (tensor.elemType && tensor.elemType !== onnx.TensorProto.DataType.FLOAT) {
    throw new Error(`its ${kind} "${name}" must be float32 (in PyTorch, call .float())`);
  }
  return tensor;
}

/** Not above 0 for an axis of any size. */
function sizeOf(axis: onnx.TensorShapeProto.IDimension | undefined): number {
  return Number(axis?.dimValue ?? 0);
}
