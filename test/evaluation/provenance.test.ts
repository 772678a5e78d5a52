import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { provenanceOf } from '../../evaluation/provenance';
import { madeUpDay } from '../support/azure-archive';
import { scratchFolder, whiskrank } from '../support/cli';

const TINY = 'test/cli/commands/tiny.yaml';
const scratch = scratchFolder();
const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const jsonOf = async (...args) => JSON.parse((await whiskrank([...args, '--json'])).stdout);

function put(name, text) {
  writeFileSync(join(scratch, name), text);
  return join(scratch, name);
}

const days = [madeUpDay(20), madeUpDay(21)];
const traces = days.map((text, at) => put(`day${at}.csv`, text));
const digests = days.map((text) => sha256(sha256(text)));
let version;

beforeAll(async () => (version = (await whiskrank(['--version'])).stdout.trim()));

test("the values of a sweep share one reading of the trace, and not the scenario's hash", async () => {
  const known = new Map();
  const choice = { scenario: TINY, trace: put('swept.csv', days[0]), exclude: traces[1] };
  const first = await provenanceOf({ ...choice, overrides: ['tenants=1'] }, known);
  put('swept.csv', days[1]);
  const second = await provenanceOf({ ...choice, overrides: ['tenants=2'] }, known);
  expect(second.inputs).toMatchObject({ trace: digests[0], exclude: digests[1] });
  expect(second.inputs.scenario).not.toBe(first.inputs.scenario);
  expect((await provenanceOf(choice)).inputs.trace).toBe(digests[1]);
});

test('a workflow plays no trace, and so cites none', async () => {
  const { inputs } = await provenanceOf({ scenario: 'darly', trace: traces[0] });
  expect(inputs.trace).toBeUndefined();
});

test('hunt cites all its traces', async () => {
  const quick = ['--policy', 'random', '--rival', 'hiku', '--scenarios', '1', '--calls', '100'];
  const result = await jsonOf('hunt', ...quick, ...traces.flatMap((path) => ['--trace', path]));
  expect(result).toMatchObject({
    version,
    inputs: { trace: sha256(days.map(sha256).sort().join()) },
  });
});

test("tune cites each case's own scenario and trace", async () => {
  const result = await jsonOf(
    ...['tune', 'hiku-hold', '--try', 'patience=1', '--episodes', '1', '--set', 'tenants=2'],
    ...['--scenario', TINY, '--scenario', 'paper', ...traces.flatMap((path) => ['--trace', path])],
  );
  expect(result).toMatchObject({ version, overrides: ['tenants=2'] });
  expect(result.cases).toHaveLength(4);
  for (const { scenario: name, arrivals, inputs } of result.cases) {
    const choice = { scenario: name === 'tiny' ? TINY : name, trace: join(scratch, arrivals) };
    expect(inputs).toEqual((await provenanceOf({ ...choice, overrides: ['tenants=2'] })).inputs);
  }
});

test("a selection scenario's hash follows its values, and not its comments", async () => {
  const resultOf = (requests, comment) => {
    const experiment = { name: 'e', useCases: ['PSA'], sizes: [1], concurrency: [1], requests };
    const text = JSON.stringify({
      version: 1,
      name: 'own',
      base: 'mulambda',
      experiments: [experiment],
    });
    return jsonOf(
      'evaluate',
      '--scenario',
      put('own.yaml', `# ${comment}\n${text}`),
      '--episodes',
      '1',
    );
  };
  const first = await resultOf(5, 'one');
  expect(first).toMatchObject({
    version,
    inputs: { scenario: expect.stringMatching(/^[\da-f]{64}$/) },
  });
  expect((await resultOf(5, 'two')).inputs).toEqual(first.inputs);
  expect((await resultOf(6, 'one')).inputs).not.toEqual(first.inputs);
});

test("a scenario's own trace is hashed only if it is played", async () => {
  const withTrace = (path) => ({ scenario: TINY, overrides: [`traffic.trace=${path}`] });
  expect((await provenanceOf(withTrace(traces[0]))).inputs.trace).toBe(digests[0]);
  const replaced = { ...withTrace(join(scratch, 'gone.csv')), trace: traces[1] };
  expect((await provenanceOf(replaced)).inputs.trace).toBe(digests[1]);
});
