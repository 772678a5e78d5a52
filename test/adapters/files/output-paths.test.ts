import { linkSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { reserveOutputs } from '../../../adapters/files/output-paths';
import { digestsOf, workloadInputs } from '../../../workloads/workload-inputs';
import { REPOSITORY, scratchFolder } from '../../support/cli';
import { giveLocksToAnotherRun } from '../../support/other-run';

const scratch = scratchFolder();
const at = (name) => join(scratch, name);
const TINY = readFileSync(join(REPOSITORY, 'test/cli/commands/tiny.yaml'), 'utf8');
let inputs;

beforeAll(async () => {
  mkdirSync(at('trace'));
  for (const name of ['trace/day1.csv', 'elsewhere.csv', 'own.csv']) writeFileSync(at(name), name);
  writeFileSync(at('s.yaml'), TINY.replace('traffic: {', 'traffic: { trace: own.csv,'));
  symlinkSync(at('elsewhere.csv'), at('trace/day2.csv'));
  symlinkSync('trace/day1.csv', at('soft'));
  linkSync(at('trace/day1.csv'), at('hard'));
  symlinkSync('trace', at('folder-link'));
  symlinkSync('new.html', at('dangling'));
  symlinkSync('trace/new.csv', at('dangling-into-trace'));
  inputs = await workloadInputs({ scenario: at('s.yaml'), trace: at('trace') });
});

test.each([
  [['trace/day1.csv'], /also the input .*day1.csv/],
  [['soft'], /also the input .*day1.csv/],
  [['hard'], /also the input .*day1.csv/],
  [['folder-link/day1.csv'], /also the input .*day1.csv/],
  [['elsewhere.csv'], /also the input .*day2.csv/],
  [['own.csv'], /also the input .*own.csv/],
  [['s.yaml'], /also the input .*s.yaml/],
  [['trace/calls.CSV'], /would become part of the input .*trace;/],
  [['dangling-into-trace'], /would become part of the input .*trace;/],
  [['new.html', 'dangling'], /also the output .*new.html/],
  [['trace/a.html', 'folder-link/a.html'], /also the output .*a.html/],
])('%j is refused', (outputs, message) => {
  expect(() => reserveOutputs(inputs, outputs.map(at))).toThrow(message);
});

test('a built-in scenario is an input too', async () => {
  const paper = join(REPOSITORY, 'workloads/scenarios/paper.yaml');
  expect(await workloadInputs({ scenario: 'paper' })).toEqual([paper]);
});

test('files that no reader takes for input are allowed, to one run at a time', () => {
  const outputs = [at('trace/report.html'), at('calls.csv'), '/dev/null'];
  reserveOutputs(inputs, outputs);
  giveLocksToAnotherRun(at('trace'));
  expect(() => reserveOutputs([], [at('folder-link/report.html')])).toThrow(/another run/);
});

test("a scenario's digest follows its values, and not how they are written", async () => {
  const digestOf = async (text) => {
    writeFileSync(at('edited.yaml'), text);
    return (await digestsOf({ scenario: at('edited.yaml') })).scenario;
  };
  const digest = await digestOf(TINY);
  const reworded = TINY.replace('count: 2, cores: 2', 'cores: 2.0, count: 2');
  expect(await digestOf(`# Mine.\r\ndescription: new\n${reworded}`)).toBe(digest);
  expect(await digestOf(TINY.replace('runMs: 500', 'runMs: 501'))).not.toBe(digest);
});
