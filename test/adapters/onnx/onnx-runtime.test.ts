import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { REPOSITORY } from '../../support/cli';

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

test(
  'an inference leaves no memory behind',
  async () => {
    const flags = ['--expose-gc', '--max-semi-space-size=1', '--import', 'tsx'];
    const { stdout } = await promisify(execFile)(
      process.execPath,
      [...flags, '--eval', MEASURE_GROWTH],
      { cwd: REPOSITORY, timeout: TIMEOUT_MS },
    );

    expect(Number.parseInt(stdout) / INFERENCES).toBeLessThan(MAX_BYTES_PER_INFERENCE);
  },
  TIMEOUT_MS,
);
