/* global process, console */

// Turns one of timm's plain ResNets from safetensors into ONNX, without PyTorch.

import { readFileSync, writeFileSync } from 'node:fs';
import onnxProto from 'onnx-proto';

const { ModelProto, TensorProto, AttributeProto } = onnxProto.onnx;
const { FLOAT, INT8 } = TensorProto.DataType;
const { INT, INTS } = AttributeProto.AttributeType;

/** onnxruntime-node 1.17 reads nothing above IR version 9. */
const IR_VERSION = 8;
const OPSET_VERSION = 17;
const INPUT_SIDE_PX = 224;
/** PyTorch's default, which the weights file does not record. */
const BATCH_NORM_EPSILON = 1e-5;
const INT8_MAX = 127;
const HEADER_START_BYTES = 8;

function readSafetensors(path) {
  const file = readFileSync(path);
  const dataStartBytes = HEADER_START_BYTES + Number(file.readBigUInt64LE(0));
  if (dataStartBytes > file.length) throw new Error(`${path} is not a safetensors file`);
  const header = JSON.parse(file.toString('utf8', HEADER_START_BYTES, dataStartBytes));
  const data = file.subarray(dataStartBytes);
  return {
    has: (name) => name in header,
    get(name) {
      if (header[name]?.dtype !== 'F32') {
        throw new Error(`${path} has no float32 tensor ${name}; give a plain timm ResNet`);
      }
      const { shape, data_offsets: offsetsBytes } = header[name];
      if (offsetsBytes[1] > data.length) throw new Error(`${path} is cut short; download it again`);
      // A copy, because the file need not align its floats.
      const bytes = new Uint8Array(data.subarray(...offsetsBytes));
      return { shape, values: new Float32Array(bytes.buffer) };
    },
  };
}

function addNode(graph, opType, input, attributes = {}) {
  const name = `${opType}_${graph.node.length}`;
  const attribute = Object.entries(attributes).map(([name, value]) =>
    Array.isArray(value) ? { name, type: INTS, ints: value } : { name, type: INT, i: value },
  );
  graph.node.push({ name, opType, input, output: [name], attribute });
  return name;
}

function addConstant(graph, name, dims, values) {
  const dataType = values instanceof Int8Array ? INT8 : FLOAT;
  graph.initializer.push({ name, dims, dataType, rawData: new Uint8Array(values.buffer) });
  return name;
}

/**
 * Weights are int8, with a scale for each output channel, to fit OpenWhisk's 48 MB of code.
 * ONNX Runtime folds Cast and Mul at load, but would run DequantizeLinear on every call.
 */
function addWeights(graph, name, { shape, values }, gains) {
  const [channelCount, ...rest] = shape;
  const channelLength = values.length / channelCount;
  const levels = new Int8Array(values.length);
  const scales = Float32Array.from({ length: channelCount }, (_, channel) => {
    const start = channel * channelLength;
    const row = values.subarray(start, start + channelLength);
    const step = row.reduce((peak, value) => Math.max(peak, Math.abs(value)), 0) / INT8_MAX;
    if (step > 0) row.forEach((value, at) => (levels[start + at] = Math.round(value / step)));
    return step * (gains?.[channel] ?? 1);
  });
  return addNode(graph, 'Mul', [
    addNode(graph, 'Cast', [addConstant(graph, `${name}.levels`, shape, levels)], { to: FLOAT }),
    addConstant(graph, `${name}.scales`, [channelCount, ...rest.map(() => 1)], scales),
  ]);
}

/** At inference a batch norm is only a gain and a bias, so the convolution absorbs it. */
function addConvolution(graph, tensors, input, { convolution, norm, stride }) {
  const [gamma, beta, mean, variance] = ['weight', 'bias', 'running_mean', 'running_var'].map(
    (part) => tensors.get(`${norm}.${part}`).values,
  );
  const gains = gamma.map((value, at) => value / Math.sqrt(variance[at] + BATCH_NORM_EPSILON));
  const biases = beta.map((value, at) => value - mean[at] * gains[at]);
  const kernel = tensors.get(`${convolution}.weight`);
  const inputs = [
    input,
    addWeights(graph, convolution, kernel, gains),
    addConstant(graph, `${convolution}.biases`, [biases.length], biases),
  ];
  const pads = Array(4).fill((kernel.shape[2] - 1) / 2);
  return addNode(graph, 'Conv', inputs, { strides: [stride, stride], pads });
}

function addBlock(graph, tensors, input, block, stride) {
  const isBottleneck = tensors.has(`${block}.conv3.weight`);
  // Both kinds of block take their stride in their first 3x3 convolution (ResNet v1.5).
  const strides = isBottleneck ? [1, stride, 1] : [stride, 1];
  const residual = strides.reduce(
    (flow, stride, index) =>
      addConvolution(graph, tensors, index === 0 ? flow : addNode(graph, 'Relu', [flow]), {
        convolution: `${block}.conv${index + 1}`,
        norm: `${block}.bn${index + 1}`,
        stride,
      }),
    input,
  );
  const projection = { convolution: `${block}.downsample.0`, norm: `${block}.downsample.1` };
  const shortcut = tensors.has(`${projection.convolution}.weight`)
    ? addConvolution(graph, tensors, input, { ...projection, stride })
    : input;
  return addNode(graph, 'Relu', [addNode(graph, 'Add', [residual, shortcut])]);
}

function describeTensor(name, dims) {
  const shape = { dim: dims.map((dimValue) => ({ dimValue })) };
  return { name, type: { tensorType: { elemType: FLOAT, shape } } };
}

function buildGraph(tensors) {
  const graph = { name: 'resnet', node: [], initializer: [] };
  const stem = { convolution: 'conv1', norm: 'bn1', stride: 2 };
  let flow = addNode(graph, 'Relu', [addConvolution(graph, tensors, 'pixels', stem)]);
  const pooling = { kernel_shape: [3, 3], strides: [2, 2], pads: [1, 1, 1, 1] };
  flow = addNode(graph, 'MaxPool', [flow], pooling);
  for (let layer = 1; tensors.has(`layer${layer}.0.conv1.weight`); layer++) {
    for (let block = 0; tensors.has(`layer${layer}.${block}.conv1.weight`); block++) {
      const stride = layer > 1 && block === 0 ? 2 : 1;
      flow = addBlock(graph, tensors, flow, `layer${layer}.${block}`, stride);
    }
  }
  const biases = tensors.get('fc.bias');
  const head = [
    addNode(graph, 'Flatten', [addNode(graph, 'GlobalAveragePool', [flow])]),
    addWeights(graph, 'fc', tensors.get('fc.weight')),
    addConstant(graph, 'fc.biases', biases.shape, biases.values),
  ];
  const logits = addNode(graph, 'Gemm', head, { transB: 1 });
  graph.node.push({ opType: 'Softmax', input: [logits], output: ['probabilities'] });
  return {
    ...graph,
    input: [describeTensor('pixels', [1, 3, INPUT_SIDE_PX, INPUT_SIDE_PX])],
    output: [describeTensor('probabilities', [1, ...biases.shape])],
  };
}

const [weightsPath, modelPath] = process.argv.slice(2);
if (!modelPath) {
  console.error('Usage: node export-resnet.mjs WEIGHTS.safetensors OUT.onnx');
  process.exit(2);
}
const model = {
  irVersion: IR_VERSION,
  opsetImport: [{ version: OPSET_VERSION }],
  graph: buildGraph(readSafetensors(weightsPath)),
};
writeFileSync(modelPath, ModelProto.encode(model).finish());
