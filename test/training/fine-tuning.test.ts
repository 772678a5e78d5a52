import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readLearningCurve } from '../../evaluation/report/learning-curve';
import { importModel } from '../../training/network/import-model';
import { scratchFolder, whiskrank } from '../support/cli';

const TINY = 'test/cli/commands/tiny.yaml';
const scratch = scratchFolder();
let count = 0;

function aFile(text) {
  const path = join(scratch, `${count++}.yaml`);
  writeFileSync(path, text);
  return path;
}

const settings = (text) => ['--settings', aFile(`version: 1\n${text}`)];
const QUICK = 'validation: { episodes: 2 }';

async function train(args, out = join(scratch, `run-${count++}`)) {
  const common = ['--scenario', TINY, '--episodes', '8', '--processes', '1', '--json'];
  const { stdout, stderr } = await whiskrank(['train', ...common, '--out', out, ...args]);
  const log = () => readFileSync(join(out, 'episodes.jsonl'), 'utf8').trim().split('\n');
  return {
    ...(stdout && JSON.parse(stdout)),
    stderr,
    log: () => log().map((line) => JSON.parse(line)),
  };
}

test.each(['whiskrank', 'faasrank'])(
  '%s is kept as it is if no round improves it',
  async (name) => {
    // So small a step changes no choice, and equal results keep the earlier weights.
    const run = await train(['--model', name, ...settings(`${QUICK}\nlearningRate: 1e-12`)]);
    const [tuned, shipped] = [
      await importModel(run.model),
      await importModel(`models/${name}.onnx`),
    ];
    expect(run.keptEpisodes).toBe(0);
    expect(await readLearningCurve(run.model)).toEqual({ kind: 'tuned', points: [[8, 1]] });
    expect(tuned.featureSet).toBe(shipped.featureSet);
    expect(tuned.mlp.parameters).toEqual(shipped.mlp.parameters);
    expect(readFileSync(run.card, 'utf8')).toContain(`Started from: ${name}.onnx`);
  },
);

test('a scenario with a warm-up trains to finite weights, in the layers that were asked for', async () => {
  const warm = aFile(`${readFileSync(TINY, 'utf8')}warmUpMs: 4000\n`);
  const run = await train(['--scenario', warm, ...settings(`${QUICK}\nhiddenUnits: [5]`)]);
  const { mlp } = await importModel(run.model);
  expect(mlp.layers.map(({ weights }) => weights.shape.join('x'))).toEqual(['50x5', '5x2']);
  expect(run.log()[0].update.policyLoss).toEqual(expect.any(Number));
});

test("the paper's single-workload schedule stays on one workload", async () => {
  const args = ['--preset', 'paper', '--episodes', '52'];
  const last = async (more) => (await train([...args, ...more])).log().at(-1).workload;
  expect([await last([]), await last(settings('schedule: single-workload'))]).toEqual([1, 0]);
});

test('a run is not resumed with other settings, nor written over its own start', async () => {
  const out = join(scratch, 'own');
  mkdirSync(out);
  copyFileSync('models/whiskrank.onnx', join(out, 'model.onnx'));
  const own = await train(
    ['--model', join(out, 'model.onnx'), '--overwrite', ...settings(QUICK)],
    out,
  );
  expect(own.stderr).toContain('named twice');
  expect(readdirSync(out)).toEqual(['model.onnx']);

  await train(['--overwrite', ...settings(QUICK)], out);
  const changed = await train(['--resume', ...settings(`${QUICK}\nlearningRate: 0.1`)], out);
  expect(changed.stderr).toContain('is of another run');
});

test.each([
  [[], 'rate: 1', /"rate"/],
  [[], 'schedule: single-workload', /needs --preset paper/],
  [['--model', 'whiskrank'], 'hiddenUnits: [3]', /does not go with --model/],
  [['--model', 'whiskrank', '--objective', 'energy'], '', /whiskrank-50 do not show/],
  [['--preset', 'paper'], QUICK, /has no validation/],
  [['--preset', 'darly'], QUICK, /--settings does not go with/],
  [['--preset', 'paper', '--model', 'faasrank'], '', /--model does not go with/],
])('%j with "%s" is refused', async (args, text, message) => {
  expect((await train([...args, ...settings(text)])).stderr).toMatch(message);
});
