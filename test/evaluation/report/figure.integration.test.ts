import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { scratchFolder, whiskrank } from '../../support/cli';
import { misfits, saveChart } from '../../support/saved-charts';
import { startChromium } from '../../support/servers/chromium';

const scratch = scratchFolder();
const FEW_CALLS = [
  '--set',
  'traffic.calls={min: 2000, max: 2000}',
  '--set',
  'traffic.windowMinutes=3',
];
let browser;

beforeAll(async () => (browser = await startChromium()));
afterAll(() => browser?.close());

async function openReport(name, args) {
  const report = join(scratch, `${name}.html`);
  const { stdout, stderr } = await whiskrank(['evaluate', ...args, '--json', '--report', report]);
  expect(stderr).not.toContain('error');
  const page = await browser.newPage();
  await page.goto(pathToFileURL(report).href);
  return { page, result: JSON.parse(stdout) };
}

const numbersOf = (row) => Object.values(row).slice(1).map(Number);
const near = (factor, value, { low, high }) =>
  [value, low, high].map((figure) => expect.closeTo(factor * figure, 3));

describe('a report on deadlines, with a long and awkward name as its reference', () => {
  const awkward = join(scratch, `<b>&"${'W'.repeat(40)}-${'調度'.repeat(12)}\u0007.mjs`);
  const shown = awkward.replace('\u0007', '?');
  let page, result;

  beforeAll(async () => {
    copyFileSync('examples/warm-first.mjs', awkward);
    ({ page, result } = await openReport('deadlines', [
      ...['--scenario', 'herofake', ...FEW_CALLS, '--episodes', '3', '--reference', awkward],
      ...['--policy', `knative,${awkward},whiskrank-deadline`],
    ]));
  });

  test('every label fits, and none is shortened', async () => {
    expect(await misfits(page)).toEqual([]);
    expect(
      await page.getByRole('img', { name: 'Nodes used' }).locator('text').allTextContents(),
    ).toContain(shown);
  });

  test.each([
    ['Missed deadlines', 100, 'deadlineMissRate', 'deadlineMissRateInterval'],
    ['Energy above the idle draw', 1, 'energyKwh', 'energyIntervalKwh'],
    ['Nodes used', 100, 'nodesUsedShare', 'nodesUsedShareInterval'],
  ])(
    '%s is drawn and saved with the intervals of the JSON',
    async (title, factor, field, interval) => {
      const { rows } = await saveChart(page, title);
      expect(rows.map(({ policy }) => policy)).toEqual(['knative', shown, 'whiskrank-deadline']);
      expect(rows.map(numbersOf)).toEqual(
        result.policies.map((row) => near(factor, row[field], row[interval])),
      );
      const lines = page
        .getByRole('img', { name: title })
        .locator('[aria-label=rule][stroke-width] line');
      expect(await lines.count()).toBe(3);
    },
  );

  test('a saved chart looks as it did in the page, and adds its source', async () => {
    const title = 'The tails of added delay';
    const looksOf = (chart) =>
      chart.locator('text, path').evaluateAll((all) =>
        all.map((one) => {
          const { fill, stroke, strokeDasharray, fontFamily, fontSize, fontWeight } =
            getComputedStyle(one);
          return [one.textContent, fill, stroke, strokeDasharray, fontFamily, fontSize, fontWeight];
        }),
      );
    const alone = await browser.newPage();
    await alone.goto((await saveChart(page, title)).url);
    expect(await alone.locator('parsererror').count()).toBe(0);
    expect(await looksOf(alone)).toEqual(await looksOf(page.getByRole('img', { name: title })));
    expect(await misfits(alone)).toEqual([]);
    expect(await alone.textContent('[aria-label=legend]')).toContain(shown);
    const source = await alone.locator('text').last().textContent();
    expect(source).toMatch(/^Simulated: scenario herofake/);
    expect(source).toContain(result.inputs.scenario.slice(0, 12));
  });

  test('a learning curve names and draws its rival', async () => {
    const chart = page.getByRole('img', { name: 'whiskrank-deadline: learning curve' });
    expect(await chart.textContent()).toContain('Measured against hiku');
    expect(await chart.locator('[aria-label=legend] text').allTextContents()).toEqual([
      'whiskrank-deadline',
      'hiku',
    ]);
    expect(await chart.locator('[aria-label=rule] line').count()).toBe(1);
  });
});

test("a report on a workflow charts its runs' time and cost", async () => {
  const fixed =
    'fixed:framer=2:face-detector=0+2+2:face-analyzer=0+2:object-recognition=2+2:uploader=2';
  const args = ['--scenario', 'darly', '--policy', `${fixed},darly`, '--episodes', '2'];
  const { page, result } = await openReport('workflow', args);
  expect(await misfits(page)).toEqual([]);
  expect(await page.getByRole('img', { name: /calls in flight/ }).count()).toBe(0);
  for (const [title, factor, field, interval] of [
    ['Runs over their target', 100, 'deadlineMissRate', 'deadlineMissRateInterval'],
    ["A run's time from end to end", 0.001, 'meanFctMs', 'meanFctIntervalMs'],
    ['QoS quotient', 1, 'meanQosQuotient', 'meanQosQuotientInterval'],
    ["A run's cost in replicas", 1, 'meanReplicas', 'meanReplicasInterval'],
    ["A run's cost in invokers", 1, 'meanInvokers', 'meanInvokersInterval'],
  ]) {
    const { rows } = await saveChart(page, title);
    expect(rows.map(numbersOf)).toEqual(
      result.policies.map((row) => near(factor, row[field], row[interval])),
    );
  }
});

test('one episode has no intervals, and a curve with no rival says so', async () => {
  const model = join(scratch, 'own.onnx');
  copyFileSync('models/faasrank.onnx', model);
  const log = [1, 2].map((episode) => JSON.stringify({ v: 1, episode, meanFctMs: 4e9 / episode }));
  writeFileSync(join(scratch, 'own.episodes.jsonl'), log.join('\n'));
  const { page } = await openReport('one', ['--policy', `stock,${model}`, '--episodes', '1']);
  expect(await misfits(page)).toEqual([]);
  expect(await page.getByRole('img', { name: /learning curve/ }).textContent()).toContain(
    'Measured against no rival',
  );
  const { rows } = await saveChart(page, 'Mean completion time against stock');
  expect(rows).toContainEqual({ policy: 'stock', 'difference (%)': '0', low: '', high: '' });
});
