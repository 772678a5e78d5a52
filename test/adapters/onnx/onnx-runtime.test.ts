import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { modelOf } from '../../../adapters/onnx/model-file';
import { REPOSITORY } from '../../support/cli';
import { linearModel } from '../../support/linear-model';

const INFERENCES = 300_000;
/** The smallest block of the C heap has 32. */
const MAX_BYTES_PER_INFERENCE = 16;
const TIMEOUT_MS = 120_000;

// In a process of its own, so that nothing else moves the resident size.
const MEASURE_GROWTH = `
  const { loadModel } = require('./adapters/onnx/model-file.ts');
  loadModel('models/whiskrank.onnx').then(async ({ scorer, featureSet }) => {
    const row = new Float32Array(featureSet.featureNames.length);
    const residentBytesAfter = async (inferences) => {
      for (let done = 0; done < inferences; done++) await scorer.score(row, 1);
      gc();
      return process.memoryUsage.rss();
    };
    const before = await residentBytesAfter(${INFERENCES / 2});
    console.log(String((await residentBytesAfter(${INFERENCES})) - before));
  });`;

// Each session holds 4 MB of weights.
const MEASURE_SESSIONS = `
  const { OnnxSession } = require('./adapters/onnx/onnx-runtime.ts');
  const { frozenGraph } = require('./training/network/mlp-graphs.ts');
  const graph = frozenGraph(new (require('./training/network/mlp.ts').Mlp)(1000, [1000], 1));
  const residentBytesAfter = async (sessions) => {
    for (let done = 0; done < sessions; done++) {
      await OnnxSession.load(graph);
      gc();
      await new Promise((resolve) => setTimeout(resolve));
    }
    return process.memoryUsage.rss();
  };
  residentBytesAfter(10).then(async (before) => {
    console.log(String((await residentBytesAfter(50)) - before));
  });`;

async function grownBytes(script) {
  const flags = ['--expose-gc', '--max-semi-space-size=1', '--import', 'tsx'];
  const options = { cwd: REPOSITORY, timeout: TIMEOUT_MS };
  const run = promisify(execFile)(process.execPath, [...flags, '--eval', script], options);
  return Number.parseInt((await run).stdout);
}

jest.setTimeout(TIMEOUT_MS);

test('an inference leaves no memory behind', async () => {
  expect((await grownBytes(MEASURE_GROWTH)) / INFERENCES).toBeLessThan(MAX_BYTES_PER_INFERENCE);
});

test('a session that is dropped leaves no memory behind', async () => {
  expect(await grownBytes(MEASURE_SESSIONS)).toBeLessThan(100e6);
});

test('runs that are asked for at once each get their own result, after a failure too', async () => {
  const { scorer } = await modelOf(linearModel({ warm: 1 }));
  const values = Array.from({ length: 50 }, (_, value) => value);
  const failing = expect(scorer.score(new Float32Array(3), 1)).rejects.toThrow();
  const scores = values.map((value) => scorer.score(new Float32Array(50).fill(value), 1));
  expect((await Promise.all(scores)).map(([score]) => score)).toEqual(values);
  await failing;
});
