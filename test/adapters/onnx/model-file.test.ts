import { readFileSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onnx } from 'onnx-proto';
import { readModelBytes } from '../../../adapters/onnx/model-bytes';
import { loadModel, modelOf } from '../../../adapters/onnx/model-file';
import { NETWORK_INPUTS } from '../../../core/registry/networks';
import { InputError } from '../../../lib/input-error';
import { GraphBuilder } from '../../../training/network/graph-builder';
import { REPOSITORY, scratchFolder } from '../../support/cli';

const scratch = scratchFolder();
const shippedPath = join(REPOSITORY, 'models', 'faasrank.onnx');
const METADATA = { 'whiskrank.version': '1', 'whiskrank.features': 'faasrank-26' };

function linearModel({
  rows = 'rows',
  width = 26,
  outputs = 1,
  weight = 1,
  metadata = METADATA,
  input = 'features',
  outputNames = ['scores'],
  acrossRows = false,
}) {
  const graph = new GraphBuilder('linear');
  const weights = graph.constant('weights', [width, outputs], Array(width * outputs).fill(weight));
  const product = graph.op('MatMul', [graph.input(input, [rows, width]), weights]);
  const total = acrossRows && graph.op('ReduceSum', [product], { axes: [0] });
  const scores = total ? graph.op('Div', [product, total]) : product;
  for (const name of outputNames) graph.output(name, scores, [rows, outputs]);
  return graph.encode(metadata);
}

function changed(change, bytes = linearModel({})) {
  const model = onnx.ModelProto.decode(bytes);
  change(model);
  return onnx.ModelProto.encode(model).finish();
}

const inVersions = (irVersion, version) =>
  changed((model) => Object.assign(model, { irVersion, opsetImport: [{ version }] }));

/** As PyTorch leaves a model: its 26 weights are a part of another file. */
function withWeightsIn(location, offset = 8) {
  writeFileSync(join(scratch, 'weights.data'), new Float32Array(28).fill(2, 2));
  const externalData = Object.entries({ location, offset: `${offset}`, length: '104' }).map(
    ([key, value]) => ({ key, value }),
  );
  const outside = { floatData: [], dataLocation: 1, externalData };
  return changed(({ graph }) => Object.assign(graph.initializer[0], outside));
}

const scoreOfOnes = async ({ scorer }) => (await scorer.score(new Float32Array(26).fill(1), 1))[0];

function saved(bytes) {
  const path = join(scratch, 'model.onnx');
  writeFileSync(path, bytes);
  return path;
}

test.each([1, 10, 1000])('any graph that keeps the contract scores %i invokers', async (rows) => {
  const { scorer } = await loadModel(saved(linearModel({})));
  const scores = await scorer.score(new Float32Array(26 * rows).fill(1), rows);
  expect(Array.from(scores)).toEqual(Array(rows).fill(26));
});

test.each(NETWORK_INPUTS)('without metadata or our names, the width tells $name', async (set) => {
  const plain = { metadata: {}, input: 'x', outputNames: ['y'], width: set.featureNames.length };
  expect((await loadModel(saved(linearModel(plain)))).featureSet).toBe(set);
});

test.each([
  [10, 20],
  [14, 29],
])('IR version %i with opset %i loads', async (irVersion, opset) => {
  expect(await scoreOfOnes(await loadModel(saved(inVersions(irVersion, opset))))).toBe(26);
});

test('weights in another file are used, hashed, and a part of what is sent', async () => {
  const path = saved(withWeightsIn('weights.data'));
  const [loaded, sent] = [await loadModel(path), await modelOf(await readModelBytes(path))];
  expect([await scoreOfOnes(loaded), await scoreOfOnes(sent)]).toEqual([52, 52]);
  expect(sent.sha256).toBe(loaded.sha256);
  writeFileSync(join(scratch, 'weights.data'), new Float32Array(28).fill(3));
  expect((await loadModel(path)).sha256).not.toBe(loaded.sha256);
});

test('a link does not bring in weights from outside the folder', async () => {
  symlinkSync(shippedPath, join(scratch, 'link.data'));
  await expect(loadModel(saved(withWeightsIn('link.data')))).rejects.toThrow(/outside its folder/);
});

test.each(['faasrank', 'whiskrank'])('%s is the model that its card describes', async (name) => {
  const path = join(REPOSITORY, 'models', `${name}.onnx`);
  const { sha256 } = await loadModel(path);
  expect(readFileSync(path.replace(/onnx$/, 'md'), 'utf8')).toContain(sha256);
});

test.each([
  ['text', Buffer.from('not a model at all'), /not an ONNX file/],
  ['a file cut off', readFileSync(shippedPath).subarray(0, 5000), /cut off/],
  ['an empty file', Buffer.alloc(0), /not an ONNX file/],
  ['a width that no inputs have', linearModel({ metadata: {}, width: 7 }), /7 inputs.*faasrank-26/],
  ['a later opset', inVersions(14, 30), /opset 30; export it with at most 14 and 29/],
  [
    'local functions',
    changed((model) => model.functions.push({ name: 'f' }), inVersions(14, 29)),
    /inline them/,
  ],
  ['missing weights', withWeightsIn('gone.data'), /gone.data, which is not beside it/],
  ['weights that are cut off', withWeightsIn('weights.data', 12), /cut off/],
  ['weights from another folder', withWeightsIn(shippedPath), /outside its folder/],
  [
    'an unknown operator',
    changed(({ graph }) => (graph.node[0].opType = 'Guess')),
    /onnx: ONNX Runtime refuses it: No Op registered for Guess/,
  ],
  [
    'too few weights',
    changed(({ graph }) => Object.assign(graph.initializer[0], { floatData: [], rawData: [0] })),
    /onnx: ONNX Runtime refuses it: Deserialize tensor weights failed.source and/,
  ],
  ['a later version', linearModel({ metadata: { 'whiskrank.version': '2' } }), /found 2/],
  [
    'other inputs',
    linearModel({ metadata: { ...METADATA, 'whiskrank.features': 'x' } }),
    /found x/,
  ],
  ['the wrong width', linearModel({ width: 25 }), /takes 25 inputs a row, but faasrank-26 has 26/],
  ['a fixed number of rows', linearModel({ rows: 1 }), /fixed at 1.*dynamic first axis/],
  ['two outputs', linearModel({ outputNames: ['a', 'b'] }), /named "scores" \(found a, b\)/],
  ['rows that depend on each other', linearModel({ acrossRows: true }), /with the other rows/],
  [
    'a softmax over one output',
    changed(({ graph }) => (graph.node.at(-1).opType = 'Softmax')),
    /scores every row 1/,
  ],
  ['three scores a row', linearModel({ outputs: 3 }), /3 scores for 1 rows/],
  ['NaN', linearModel({ weight: NaN }), /not finite/],
])('refuses %s', async (_, bytes, message) => {
  const error = await loadModel(saved(bytes)).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

test('refuses a huge file without reading it', async () => {
  const path = saved('');
  truncateSync(path, 2 ** 32);
  await expect(loadModel(path)).rejects.toThrow(/larger than 64 MB/);
});
