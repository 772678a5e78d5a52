import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadModel } from '../../../adapters/onnx/model-file';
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
  acrossRows = false,
}) {
  const graph = new GraphBuilder('linear');
  const weights = graph.constant('weights', [width, outputs], Array(width * outputs).fill(weight));
  const product = graph.op('MatMul', [graph.input(input, [rows, width]), weights]);
  const total = acrossRows && graph.op('ReduceSum', [product], { axes: [0] });
  graph.output('scores', total ? graph.op('Div', [product, total]) : product, [rows, outputs]);
  return graph.encode(metadata);
}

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

test.each(['faasrank', 'whiskrank'])('%s is the model that its card describes', async (name) => {
  const path = join(REPOSITORY, 'models', `${name}.onnx`);
  const { sha256 } = await loadModel(path);
  expect(readFileSync(path.replace(/onnx$/, 'md'), 'utf8')).toContain(sha256);
});

test.each([
  ['text', Buffer.from('not a model at all'), /not an ONNX file/],
  ['a file cut off', readFileSync(shippedPath).subarray(0, 5000), /cut off/],
  ['no metadata', linearModel({ metadata: {} }), /whiskrank.version to 1 \(found none\)/],
  ['a later version', linearModel({ metadata: { 'whiskrank.version': '2' } }), /found 2/],
  [
    'other inputs',
    linearModel({ metadata: { ...METADATA, 'whiskrank.features': 'x' } }),
    /found x/,
  ],
  ['the wrong width', linearModel({ width: 25 }), /takes 25 inputs a row, but faasrank-26 has 26/],
  ['a fixed number of rows', linearModel({ rows: 1 }), /fixed at 1.*dynamic first axis/],
  ['an input of another name', linearModel({ input: 'x' }), /input named "features" \(found x\)/],
  ['rows that depend on each other', linearModel({ acrossRows: true }), /with the other rows/],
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
