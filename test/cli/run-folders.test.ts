import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { VERSION } from '../../adapters/process/version';
import { openSimulation } from '../../evaluation/open-simulation';
import { noticesOf } from '../../evaluation/real-comparison';
import { compareLive } from '../../live/compare/compare-live';
import { entryOf, recordRuns } from '../../live/compare/record-runs';
import { trainFromLogs } from '../../training/train-from-logs';
import { trainLive } from '../../training/train-live';
import { trainSimulated } from '../../training/train-simulated';
import { trainWorkflows } from '../../training/train-workflows';
import { digestsOf } from '../../workloads/workload-inputs';
import { stored } from '../stored/stored';
import { REPOSITORY, scratchFolder } from '../support/cli';
import { giveLocksToAnotherRun } from '../support/other-run';

// Jest cannot load the library that draws the charts.
jest.mock('../../evaluation/report/page', () => ({ reportPage: async () => '' }));
jest.mock('../../live/compare/with-trials', () => ({
  withTrials: (_, __, work) => work(mockTrials),
}));
// The rounds themselves need worker processes; test/cli/commands/train.test.ts runs them.
jest.mock('../../training/rounds/train-in-rounds', () => ({
  async trainInRounds({ folder }) {
    const optimiser = { steps: 0, firstMoment: [], secondMoment: [] };
    const state = { rounds: 0, episodes: 0, parameters: [], averaged: [], optimiser, best: null };
    if (!folder.resumedState) folder.dropEarlierRun();
    folder.saveCheckpoint(state);
    return {};
  },
}));

const read = (path) => fs.readFileSync(path, 'utf8');
const [{ calls }] = JSON.parse(read(stored('compare/runs.json'))).runs;
const lines = read(stored('training/live/live-episodes/episode-00000001.jsonl')).trim().split('\n');
let played;
const mockTrials = {
  testbed: { description: '' },
  warnings: new Map(),
  warmUp: async (_plan, homeSeed) => (played.push(['warm-up', homeSeed]), 0),
  measure: (...args) => mockTrials.run(...args),
  async run({ name }, _plan, homeSeed) {
    played.push([name, homeSeed]);
    return { calls, lines, failedAttempts: 0 };
  },
};

const scratch = scratchFolder();
const budget = (episodes) => ({ episodes, durationMs: Infinity });
const simulated = (options) => trainSimulated({ ...options, processes: 1 }, budget(2));
const COMMANDS = {
  whiskrank: (options) => simulated({ ...options, preset: 'whiskrank' }),
  objective: (options) => simulated({ ...options, objective: 'time' }),
  paper: (options) => simulated({ ...options, preset: 'paper' }),
  darly: ({ out }) => trainWorkflows({ out, seed: 1 }, budget(2)),
  logs: ({ out }) => trainFromLogs({ out, seed: 1, fromLogs: [stored('trajectories')] }),
  live: ({ episodes = 1, ...options }) =>
    trainLive({ model: 'whiskrank-44', ...options }, budget(episodes)),
  async compare(options) {
    const entries = await Promise.all(['hashing', 'hiku'].map(entryOf));
    return recordRuns(entries, await openSimulation(options), { episodes: 1, ...options });
  },
};
let options;

function put(path, text) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, text);
  return path;
}

beforeEach(() => {
  jest.spyOn(console, 'error').mockImplementation(() => undefined);
  played = [];
  mockTrials.testbed.description = 'four invokers';
  const folder = fs.mkdtempSync(join(scratch, 'case-'));
  const rows = [0, 70, 200, 590, 620].map((second) => `a,f,${second + 1},1\n`).join('');
  put(join(folder, 'trace/day.csv'), `app,func,end_timestamp,duration\n${rows}`);
  const scenario = put(
    join(folder, 's.yaml'),
    read(join(REPOSITORY, 'test/cli/commands/tiny.yaml')),
  );
  options = { scenario, trace: join(folder, 'trace'), seed: 1, out: join(folder, 'out') };
});

test.each([
  ...['whiskrank', 'paper', 'darly', 'logs', 'live'].map((command) => [command, 'model.md']),
  ['whiskrank', 'episodes.jsonl'],
  ['live', 'live-episodes/episode-00000001.jsonl'],
  ['compare', 'report.html'],
  ['compare', 'calls.csv'],
])("%s keeps the user's %s, and keeps a second run out", async (command, name) => {
  const path = put(join(options.out, name), 'mine');
  await expect(COMMANDS[command](options)).rejects.toThrow(`${path} exists`);
  expect(read(path)).toBe('mine');
  giveLocksToAnotherRun(options.out);
  await expect(COMMANDS[command]({ ...options, overwrite: true })).rejects.toThrow(/another run/);
});

test("--resume keeps the user's notes in model.md", async () => {
  await COMMANDS.whiskrank(options);
  const path = put(join(options.out, 'model.md'), '# Model card\n\n- File: x\n\nMy notes\n');
  await expect(COMMANDS.whiskrank({ ...options, resume: true })).rejects.toThrow(/text of yours/);
  expect(read(path)).toContain('My notes');
});

describe.each(['whiskrank', 'objective', 'paper', 'live', 'compare'])('%s resumes', (command) => {
  test.each([
    ['scenario', ({ scenario }) => scenario, ['runMs: 500', 'runMs: 900']],
    ['trace', ({ trace }) => join(trace, 'day.csv'), ['71,', '72,']],
  ])('only while its %s is unchanged', async (input, pathOf, [before, after]) => {
    await COMMANDS[command](options);
    const path = pathOf(options);
    const text = read(path);
    const resume = () => COMMANDS[command]({ ...options, resume: true });
    put(path, text.replace(before, after));
    await expect(resume()).rejects.toThrow(new RegExp(`is of another .* its ${input}`));
    put(path, text);
    await expect(resume()).resolves.toBeDefined();
  });
});

test('a comparison is not extended on another testbed', async () => {
  await COMMANDS.compare(options);
  mockTrials.testbed.description = 'four faster invokers';
  const extending = COMMANDS.compare({ ...options, episodes: 2, resume: true });
  await expect(extending).rejects.toThrow('is of another testbed: four invokers');
});

test('no run writes into the folder that it reads', async () => {
  const message = /would become part of the input/;
  await expect(COMMANDS.compare({ ...options, out: options.trace })).rejects.toThrow(message);
  put(join(options.out, 'log.jsonl'), '');
  await expect(trainFromLogs({ ...options, fromLogs: [options.out] })).rejects.toThrow(message);
});

test("live training replaces neither the user's notes nor the model that it starts from", async () => {
  const notes = put(join(options.out, 'live-episodes/notes.txt'), 'mine');
  const { folder } = await COMMANDS.live(options);
  expect(read(notes)).toBe('mine');
  const again = COMMANDS.live({ ...options, model: folder.modelPath, overwrite: true });
  await expect(again).rejects.toThrow(/also the input .*model.onnx/);
});

test('a real comparison cites its inputs, and each run the version that played it', async () => {
  const tiny = read(options.scenario);
  put(
    options.scenario,
    tiny.replace(/.*name: f,.*\n/, (line) =>
      [200, 400, 600].map((runMs) => line.replace('name: f', `name: f${runMs}`)).join(''),
    ),
  );
  const { run } = await compareLive({ ...options, policy: ['hashing', 'hiku'], episodes: 1 });
  expect(run).toMatchObject({ version: VERSION, inputs: await digestsOf(options) });
  const { runs } = JSON.parse(read(join(options.out, 'runs.json')));
  expect(runs.map(({ recordedBy }) => recordedBy)).toEqual([VERSION, VERSION]);
});

describe("hashing's homes", () => {
  test('are shared within a pair and new for the next, after a warm-up on them', async () => {
    const real = await COMMANDS.compare({ ...options, episodes: 2 });
    const [first, , second] = real.runs.map(({ homeSeed }) => homeSeed);
    expect(first).not.toBe(second);
    expect(played).toEqual([
      ...['warm-up', 'hashing', 'hiku'].map((name) => [name, first]),
      ...['warm-up', 'hiku', 'hashing'].map((name) => [name, second]),
    ]);
    expect(noticesOf(real)).toEqual([]);
  });

  test('are new in each episode of live training', async () => {
    await COMMANDS.live({ ...options, episodes: 2 });
    const [first, , second] = played.map(([, homeSeed]) => homeSeed);
    expect(first).not.toBe(second);
    expect(played.map(([, homeSeed]) => homeSeed)).toEqual([first, first, second, second]);
  });

  test('stay as they were in an episode that began without a draw', async () => {
    const { inputs, runs, ...real } = await COMMANDS.compare({ ...options, episodes: 2 });
    expect(inputs.trace).toHaveLength(64);
    const undrawn = runs.slice(0, 3).map((run) => ({ ...run, homeSeed: undefined }));
    put(join(options.out, 'runs.json'), JSON.stringify({ ...real, runs: undrawn }));
    const resumed = await COMMANDS.compare({ ...options, episodes: 3, resume: true });
    const areDrawn = resumed.runs.map(({ homeSeed }) => homeSeed !== undefined);
    expect(areDrawn).toEqual([false, false, false, false, true, true]);
    expect(noticesOf(resumed)).toEqual([expect.stringContaining('2 episodes share one draw')]);
  });
});
