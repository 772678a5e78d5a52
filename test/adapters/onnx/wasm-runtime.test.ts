import { onnx } from 'onnx-proto';
import { WasmRuntime } from '../../../adapters/onnx/wasm-runtime';

const { FLOAT, INT32 } = onnx.TensorProto.DataType;

const floats = (name) => ({ name, type: { tensorType: { elemType: FLOAT } } });
const tensorOf = (value) => ({ data: Float32Array.of(value), shape: [1] });

function cast(from, to, type) {
  const attribute = [{ name: 'to', type: onnx.AttributeProto.AttributeType.INT, i: type }];
  return { opType: 'Cast', input: [from], output: [to], attribute };
}

const WHOLE_DIVISION = onnx.ModelProto.encode({
  irVersion: 8,
  opsetImport: [{ version: 17 }],
  graph: {
    name: 'division',
    input: [floats('a'), floats('b')],
    output: [floats('y')],
    node: [
      cast('a', 'wholeA', INT32),
      cast('b', 'wholeB', INT32),
      { opType: 'Div', input: ['wholeA', 'wholeB'], output: ['wholeY'] },
      cast('wholeY', 'y', FLOAT),
    ],
  },
}).finish();

test('a model that traps on some inputs uses up no stack, and goes on working', async () => {
  const runtime = await WasmRuntime.load();
  const session = runtime.createSession(WHOLE_DIVISION);
  const divide = (a, b) => runtime.run(session, ['a', 'b'], [tensorOf(a), tensorOf(b)], ['y']);
  const stack = runtime.ort.stackSave();
  expect(() => divide(-(2 ** 31), -1)).toThrow('divide result unrepresentable');
  expect(runtime.ort.stackSave()).toBe(stack);
  expect([...divide(7, 2)[0]]).toEqual([3]);
});
