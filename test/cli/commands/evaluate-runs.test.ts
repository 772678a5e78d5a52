import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { scratchFolder, whiskrank } from '../../support/cli';

const scratch = scratchFolder();
const [report, calls] = ['report.html', 'calls.csv'].map((name) => join(scratch, name));
const TINY = ['--scenario', 'test/cli/commands/tiny.yaml', '--episodes', '3'];
const RIVALS = 'evaluation.policies=[stock, hashing, "fpc:fraction=1", hiku]';

async function evaluate(...args) {
  const { code, stdout, stderr } = await whiskrank(['evaluate', ...args]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
}

test('a sweep gives the runs that --set gives, in one JSON object, CSV file and report', async () => {
  const args = [...TINY, '--json', '--set', RIVALS];
  const outputs = ['--report', report, '--calls-out', calls];
  const swept = JSON.parse(await evaluate(...args, '--sweep', 'warmUpMs=0,5000', ...outputs));
  const single = JSON.parse(await evaluate(...args, '--set', 'warmUpMs=5000', '--match-memory'));
  expect(swept).toMatchObject({ sweep: { path: 'warmUpMs', values: ['0', '5000'] }, report });
  expect(swept.runs[1]).toEqual({ ...single, label: 'warmUpMs=5000' });
  expect(swept.runs[0].matchingMemory).toBeUndefined();
  expect(single).toMatchObject({
    overrides: [RIVALS, 'warmUpMs=5000'],
    cluster: { invokers: 2, cores: 4, memoryMb: 1024, functions: 1, warmUpMs: 5000 },
    verdict: { stock: 'stock', fpc: 'fpc:fraction=1', judged: ['hiku'] },
    matchingMemory: { episodes: 3, targetDelayMs: single.policies[0].meanDelayMs },
  });
  expect(single.policies[1].meanDelayMs).toBe(single.policies[0].meanDelayMs);
  const rows = parse(readFileSync(calls), { columns: true });
  expect(rows.filter(({ run }) => run === 'warmUpMs=5000')).toHaveLength(
    4 * single.policies[0].calls,
  );
  const page = readFileSync(report, 'utf8');
  expect(page).toMatch(/install this[^]*warmUpMs=0[^]*memory to match[^]*every run[^]*in detail/);
  expect(page).not.toMatch(/NaN|undefined|null/);
});

test('a warm cluster leads with added delay and ends with the verdict', async () => {
  const stdout = await evaluate(...TINY, '--set', 'warmUpMs=5000', '--fairness', '--match-memory');
  expect(stdout).toMatch(/^Simulated added delay[^]*Cold starts[^]*fpc-tuned[^]*install this\?/);
  const fairness = stdout.slice(stdout.indexOf('┌', stdout.indexOf("Each function's mean")));
  expect(Math.max(...fairness.split('\n').map((line) => line.length))).toBeLessThanOrEqual(100);
});

test("npm start shows a cluster in service beside the paper's case", async () => {
  const { scripts } = JSON.parse(readFileSync('package.json', 'utf8'));
  const args = scripts.start.split(' ').slice(2);
  const { code, stdout } = await whiskrank([...args, '--episodes', '2', '--report', report]);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /added delay in scenario "service[^]*install this[^]*"paper"[^]*every run/,
  );
  expect(readFileSync(report, 'utf8')).toMatch(/service-small in detail[^]*paper in detail/);
});
