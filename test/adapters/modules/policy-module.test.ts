import { readFileSync } from 'node:fs';
import { whiskrank } from '../../support/cli';
import { moduleWriter } from '../../support/modules';

// Jest's loader has no import(), so these go through the real program.
const aModule = moduleWriter();

const scoringWith = (score) => `export const version = 1, createPolicy = () => ${score};`;
const evaluate = (policy, episodes = '1', ...more) =>
  whiskrank(['evaluate', '--json', '--episodes', episodes, '--policy', policy, ...more]);

test('the example beats hashing, and repeats itself under one seed', async () => {
  const run = async () => (await evaluate('hashing,examples/warm-first.mjs', '8')).stdout;
  const output = await run();
  expect(JSON.parse(output).policies[1].relativeDifferenceInterval.high).toBeLessThan(0);
  expect(await run()).toBe(output);
});

test('a CommonJS module that restates least-connections gets its result', async () => {
  const score = '({ candidates }) => candidates.map((invoker) => -invoker.callsInFlight)';
  const path = aModule(`module.exports = { version: 1, createPolicy: () => ${score} };`, 'cjs');
  const { policies } = JSON.parse((await evaluate(`least-connections,${path}`)).stdout);
  expect(policies[1].meanFctMs).toBe(policies[0].meanFctMs);
});

test('the TypeScript example holds calls, and so starts fewer cold', async () => {
  const { stdout } = await evaluate('examples/patient.ts,examples/patient.ts:patience=0', '6');
  const [holding, hasty] = JSON.parse(stdout).policies;
  expect(holding.meanFctMs).toBeLessThan(hasty.meanFctMs);
  expect(holding.coldStarts).toBeLessThan(hasty.coldStarts);
});

test("a setting takes its default's type, and keeps its letter case", async () => {
  const path = aModule(
    `export const version: number = 1, settings = { size: 1, isOn: true, label: '', list: [1] };
    export function createPolicy({ settings }: { settings: object }) {
      throw new Error(JSON.stringify(settings));
    }`,
    'ts',
  );
  const failure = async (pairs) => (await evaluate(path + pairs)).stderr;
  expect(await failure(':size=2:is-on=false:label=Up')).toContain(
    '{"size":2,"isOn":false,"label":"Up","list":[1]}',
  );
  expect(await failure(':size=big')).toMatch(/size: .*expected number/);
  expect(await failure(':list=2')).toMatch(/no setting "list"; use size, isOn, label/);
});

test('no report replaces a module', async () => {
  const source = scoringWith('({ candidates }) => candidates.map(() => 0)');
  const path = aModule(source);
  const { stderr } = await evaluate(`${path}+faascache`, '1', '--report', path);
  expect(stderr).toContain('named twice');
  expect(readFileSync(path, 'utf8')).toBe(source);
});

test('a module is handed the documented data, with null for what is not known', async () => {
  const path = aModule(`
    const seen = [];
    process.on('exit', () => console.error(JSON.stringify([seen[0], seen.at(-1)])));
    ${scoringWith('(request) => (seen.push(request), request.candidates.map(({ callsInFlight }) => -callsInFlight))')}`);
  const paper = readFileSync('workloads/scenarios/paper.yaml', 'utf8');
  const unprepared = aModule(`${paper}platform: { startingProfiles: false }`, 'yaml');
  const [first, last] = JSON.parse((await evaluate(path, '1', '--scenario', unprepared)).stderr);
  const number = expect.any(Number);
  expect(first.profile).toEqual({ runMs: null, startMs: null });
  expect({ ...last, candidates: last.candidates[0] }).toEqual({
    callId: expect.any(String),
    holding: null,
    nowMs: number,
    action: {
      name: expect.any(String),
      caller: expect.any(String),
      memoryMb: number,
      timeoutMs: number,
      maxConcurrent: 1,
    },
    profile: { runMs: number, startMs: number },
    candidates: {
      id: 0,
      memoryMb: 2048,
      unreservedMb: number,
      callsInFlight: number,
      warmSlots: number,
      hasRoom: expect.any(Boolean),
      sample: {
        intervalMs: 1000,
        cores: 8,
        memoryTotalBytes: number,
        cpuPressure: number,
        metrics: expect.objectContaining({ cpu_idle: number }),
        missing: expect.any(Array),
      },
    },
  });
});

test.each([
  ['no file', undefined, /cannot use the policy module .*no such file/],
  ['bad syntax', 'export const = ;', /cannot use the policy module/],
  ['another version', 'export const version = 2, createPolicy = () => {};', /version = 1.*got 2/],
  ['no createPolicy', 'export const version = 1;', /createPolicy: expected an exported function/],
  ['no scorer', scoringWith('7'), /must return a function \(got 7\)/],
  ['too few scores', scoringWith('() => [1]'), /array of 10 finite scores.*got \[ 1 \]/],
  ['NaN', scoringWith('(r) => r.candidates.map(() => NaN)'), /finite scores.*NaN/],
  ['a promise', scoringWith('async () => { throw 1; }'), /not as a promise/],
  ['a throw', scoringWith('() => { throw new Error("oops"); }'), /\.mjs: .*oops/],
  ['a write to its input', scoringWith('(r) => { r.candidates[0].id = 3; }'), /read only/],
])('a module with %s gets one line and a failure', async (_, code, message) => {
  const result = await evaluate(code === undefined ? 'absent.mjs' : aModule(code));
  expect(result).toMatchObject({ code: 1, stdout: '' });
  expect(result.stderr.trimEnd().split('\n')).toEqual([expect.stringMatching(message)]);
});
