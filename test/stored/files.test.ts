import { readJsonFile } from '../../adapters/files/json-file';
import { loadModel } from '../../adapters/onnx/model-file';
import { ClusterView } from '../../core/view/cluster-view';
import { startFromProfiles, startingProfilesSchema } from '../../core/view/starting-profiles';
import { openSimulation } from '../../evaluation/open-simulation';
import { compareRealRuns } from '../../evaluation/real-comparison';
import { calibrate } from '../../live/calibrate/calibrate-simulator';
import { readRealRuns } from '../../live/compare/real-runs-file';
import { loadSelectionScenario } from '../../selection/simulation/load-selection-scenario';
import { LogLearner } from '../../training/logs/log-learner';
import { listLogs } from '../../training/logs/read-records';
import { importModel } from '../../training/network/import-model';
import { openStartingModel } from '../../training/starting-model';
import { trainFromLogs } from '../../training/train-from-logs';
import { loadScenario } from '../../workloads/load-scenario';
import { scratchFolder } from '../support/cli';
import { stored } from './stored';

const scratch = scratchFolder();

test.each([
  ['models/faasrank-26.onnx', 'faasrank-26', [-0.00277]],
  ['models/whiskrank-44.onnx', 'whiskrank-44', [-0.00185, 0.00074]],
  ['models/deadline-27.onnx', 'deadline-27', [-0.00184]],
  ['models/darly-23.onnx', 'darly-23', [-0.00614]],
  ['training/whiskrank/model.onnx', 'whiskrank-44', [0.34063, -0.34314]],
  ['training/objective/model.onnx', 'deadline-27', [0.19699]],
  ['training/live/model.onnx', 'whiskrank-44', [-4.29432, 3.71533]],
  ['training/paper/model.onnx', 'faasrank-26', [-0.00285]],
])('%s names %s, and scores as it did', async (path, inputs, scores) => {
  const { featureSet, scorer } = await loadModel(stored(path));
  const { length } = featureSet.featureNames;
  const row = Float32Array.from({ length }, (_, at) => at / length);
  expect(featureSet.name).toBe(inputs);
  expect([...(await scorer.score(row, 1))]).toEqual(scores.map((one) => expect.closeTo(one, 4)));
});

test('training can start from a model', async () => {
  const { featureSet, mlp } = await importModel(stored('models/whiskrank-44.onnx'));
  expect([featureSet.name, mlp.inputCount, mlp.outputCount]).toEqual(['whiskrank-44', 44, 2]);
});

test('every decision of a trajectory log is learned from', async () => {
  const start = await openStartingModel(stored('training/live/model.onnx'), 1);
  const learner = await LogLearner.create(start);
  const { usage, meanFctMs } = await learner.learn(await listLogs([stored('trajectories')]), 1);
  expect([usage.decisions, usage.usable, usage.skippedLines]).toEqual([6, 6, {}]);
  expect(meanFctMs).toBeCloseTo(813.1, 0);
});

test('logs of the released default are learned from with the weights that made them', async () => {
  const training = trainFromLogs({ fromLogs: [stored('trajectories')], seed: 1, out: scratch });
  await expect(training).rejects.toThrow(/takes 100 explored decisions\nUsable: 6 of 6 /);
});

test("users' scenarios keep their values", async () => {
  expect(await loadScenario(stored('scenario.yaml'))).toMatchObject({
    invokers: [{ count: 2, cores: 2, memoryMb: 512 }],
    functions: [{ name: 'f', memoryMb: 256, runMs: 500, createMs: 400, initMs: 200, threads: 1 }],
    traffic: { windowMinutes: 10, msPerMinute: 500, calls: { min: 5, max: 15 } },
  });
  expect((await loadScenario(stored('workflow-scenario.yaml'))).workflow).toMatchObject({
    stages: [{ name: 'first' }, { name: 'second', after: ['first'], maxReplicas: 2 }],
    targets: [{ name: 'only', targetMs: 400, runs: 10 }],
  });
  const { invokers, functions } = await loadScenario(stored('hardware-scenario.yaml'));
  expect(invokers[1].machine).toEqual({ hardware: 'gpu', price: 499, idleWatts: 10, node: 'n0' });
  expect(functions[0].hardware.fpga).toEqual({ runMs: 9.51, startMs: 9952, energyJoules: 1.8 });
  const { models, nodeDelaysMs } = await loadSelectionScenario(stored('selection-scenario.yaml'));
  expect([models.FastOK.perCallMs, nodeDelaysMs]).toEqual([350, [10, 30, 100, 300]]);
});

test('an imported scenario plays every call of its trace', async () => {
  const opened = await openSimulation({ scenario: stored('import/scenario.yaml'), seed: 1 });
  const { scenario, source } = opened;
  expect(scenario.platform.dispatchMs).toBe(20);
  expect(scenario.functions).toMatchObject([
    { name: 'guest.shop.pay', memoryMb: 256, runMs: 300, createMs: 800, initMs: 200 },
    { name: 'guest.resize', memoryMb: 512, runMs: 1500 },
  ]);
  const episodes = Array.from({ length: source.distinctWorkloads }, (_, at) => source.draw(1, at));
  const calls = episodes.flatMap(({ arrivals, functions }) =>
    arrivals.map(({ atMs, functionIndex }) => [Math.round(atMs), functions[functionIndex].name]),
  );
  expect(calls).toHaveLength(15);
  expect(calls.slice(0, 3)).toEqual([
    [0, 'guest.shop.pay'],
    [5800, 'guest.shop.pay'],
    [7800, 'guest.resize'],
  ]);
});

test('a calibrated scenario keeps its fit', async () => {
  const { platform, functions } = await loadScenario(stored('calibrated.yaml'));
  expect(platform).toMatchObject({ dispatchMs: 15, initOverheadMs: 3.54, runOverheadMs: 9.43 });
  expect(functions.map(({ createMs }) => createMs)).toEqual([288, 288, 288]);
});

test('the profiles of import and of profile start a view', async () => {
  const view = new ClusterView();
  for (const path of ['import/profiles.json', 'profiles.json']) {
    startFromProfiles(view, await readJsonFile(startingProfilesSchema, stored(path), 1));
  }
  expect(view.profiles.get('guest/shop/pay')).toMatchObject({ runMs: 300, startMs: 1000 });
  const { runMs, byHardware } = view.demands.of('guest/classify');
  expect([runMs.value, [...byHardware.keys()]]).toEqual([900, ['cpu', 'gpu']]);
});

test('runs.json gives its comparison, and calibrate predicts its hashing', async () => {
  const real = await readRealRuns(stored('compare'));
  const { policies } = await compareRealRuns(real, {});
  expect(policies).toMatchObject([
    { policy: 'hashing', calls: 60, meanFctMs: expect.closeTo(735.6, 0) },
    { policy: 'hiku', calls: 60, meanFctMs: expect.closeTo(513.0, 0) },
  ]);
  const [hashing] = (await calibrate([real])).policies;
  expect(hashing.realMeanFctMs).toBeCloseTo(652, 0);
  expect(Math.abs(hashing.error)).toBeLessThan(0.05);
});

test('runs.json of the shipped model is predicted with the weights that ran', async () => {
  const real = await readRealRuns(stored('compare'));
  const sha256 = '6b55a1b952823965deabc9dc45e211d5520fd9d36516b939ff2a07f4cdfe7347';
  const runs = real.runs.filter(({ policy }) => policy === 'hiku');
  const { policies } = await calibrate([
    {
      ...real,
      policies: [{ name: 'whiskrank-hold', model: { sha256 } }],
      runs: runs.map((run) => ({ ...run, policy: 'whiskrank-hold' })),
    },
  ]);
  expect(policies).toMatchObject([{ policy: 'whiskrank-hold' }]);
});
