import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { callsCsvWriter } from '../../../evaluation/calls-csv';
import { REPOSITORY, scratchFolder, whiskrank } from '../../support/cli';

const scratch = scratchFolder();
const inScratch = (name) => join(scratch, name);

describe('a run with a report and a CSV file', () => {
  const model = inScratch('model.onnx');
  const markupPolicy = inScratch('<img src=x>.mjs');
  let result;

  beforeAll(async () => {
    copyFileSync(join(REPOSITORY, 'models', 'faasrank.onnx'), model);
    copyFileSync(join(REPOSITORY, 'examples', 'warm-first.mjs'), markupPolicy);
    writeFileSync(inScratch('episodes.jsonl'), '{"v":1,"episode":1,"meanFctMs":4000}\n');
    writeFileSync(inScratch('calls.csv'), 'an older and longer file\n'.repeat(50_000));
    const { code, stdout, stderr } = await whiskrank([
      ...['evaluate', '--json', '--episodes', '2', '--seed', '7'],
      ...['--policy', `${markupPolicy},${model}`],
      ...['--report', inScratch('report.html'), '--calls-out', inScratch('calls.csv')],
    ]);
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    result = JSON.parse(stdout);
  });

  test('the rows add up to the summary, and say where they came from', () => {
    const rows = parse(readFileSync(result.callsOut), { columns: true });
    const summary = result.policies[1];
    const own = rows.filter(({ policy }) => policy === model);
    expect([rows.length, own.length]).toEqual([2 * summary.calls, summary.calls]);
    const totalMs = own.reduce((total, { fctMs }) => total + Number(fctMs), 0);
    expect(totalMs / own.length).toBeCloseTo(summary.meanFctMs, 2);
    const delayMs = own.reduce((total, row) => total + Number(row.delayMs), 0);
    expect(delayMs / own.length).toBeCloseTo(summary.meanDelayMs, 2);
    const firsts = own.filter(({ coldCause }) => coldCause === 'first');
    expect(firsts).toHaveLength(summary.coldStartsByCause.first);
    expect(Object.keys(rows[0]).slice(-4)).toEqual(['heldMs', 'delayMs', 'coldCause', 'failure']);
    expect(own.at(-1)).toMatchObject({ episode: '1', seed: '7', model: summary.model });
  });

  test('the page has its charts, and says how its figures were made', () => {
    const page = readFileSync(result.report, 'utf8').replace(/\s+/g, ' ');
    // The differences, the tails, the causes, three panels and a learning curve.
    expect(page.match(/<svg/g)).toHaveLength(7);
    expect(page).toMatch(/simulated, on synthetic arrivals.*seed 7.*Fairness/);
    expect(page).toContain(result.policies[1].model);
    expect(page).not.toMatch(/NaN|undefined/);
  });

  test("the page loads nothing, and a user's name stays text", () => {
    const page = readFileSync(result.report, 'utf8');
    expect(page).toContain('&#60;img src=x&#62;.mjs');
    expect(page).not.toMatch(/<(script |link|img)|href=|url\(/);
    expect(page.match(/<script/g)).toHaveLength(1);
  });
});

test('one policy on one episode has no intervals, and says so everywhere', async () => {
  const args = ['evaluate', '--episodes', '1', '--policy', 'greedy'];
  const { policies, intervalNote } = JSON.parse((await whiskrank([...args, '--json'])).stdout);
  expect(policies[0]).toMatchObject({ meanFctIntervalMs: null, relativeDifferenceInterval: null });
  expect(intervalNote).toMatch(/at least two episodes/);
  const { stdout } = await whiskrank([...args, '--fairness', '--report', inScratch('one.html')]);
  expect(stdout).toContain(intervalNote);
  expect(stdout).toContain('merge-sorting');
  expect(stdout).toContain(`Report: ${inScratch('one.html')}`);
  expect(readFileSync(inScratch('one.html'), 'utf8')).toContain(intervalNote);
});

test.each(['=1+1', '+1', '-1', '@SUM(A1)', '=a,"b"\nc'])('%j is no formula in the CSV', (name) => {
  let text = '';
  const write = callsCsvWriter(1, (part) => (text += part));
  const recorder = write({ policy: { name }, episode: 0 }, name);
  recorder.add({ functionName: name, arrivedMs: 0, fctMs: 1, heldMs: 0, cold: true, invoker: 0 });
  recorder.end();
  expect(parse(text, { columns: true })).toMatchObject([
    { policy: `'${name}`, function: `'${name}`, cold: '1', delayMs: '', run: `'${name}` },
  ]);
});

test("a file of the trace's folder is not replaced", async () => {
  const day = join(inScratch('trace'), 'day1.csv');
  mkdirSync(inScratch('trace'));
  writeFileSync(day, 'function,time\nf,0\n');
  const result = await whiskrank(['evaluate', '--trace', inScratch('trace'), '--calls-out', day]);
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(`the input ${day}`) });
  expect(readFileSync(day, 'utf8')).toBe('function,time\nf,0\n');
});

test.each([
  [['--report', inScratch('absent/report.html')], /cannot write to .*report.html/],
  [['--calls-out', scratch], /cannot write to/],
  [['--report', inScratch('same'), '--calls-out', inScratch('same')], /named twice/],
  [['--trace', inScratch('same'), '--calls-out', inScratch('same')], /named twice/],
])('%j fails before the first call is placed', async (args, message) => {
  const policy = inScratch('failing.mjs');
  writeFileSync(policy, 'export const version = 1, createPolicy = () => () => "no scores";');
  const { code, stdout, stderr } = await whiskrank(['evaluate', '--policy', policy, ...args]);
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr.trimEnd().split('\n')).toEqual([expect.stringMatching(message)]);
});
