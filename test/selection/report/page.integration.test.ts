import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { scratchFolder, whiskrank } from '../../support/cli';
import { misfits, saveChart } from '../../support/saved-charts';
import { startChromium } from '../../support/servers/chromium';

const scratch = scratchFolder();

test('the report draws a sweep with its intervals, and shows names as text', async () => {
  const [scenario, report] = ['own.yaml', 'report.html'].map((name) => join(scratch, name));
  const name = '<img src=x>';
  const sweep = { schedules: ['parity'], useCases: ['PSA'], sizes: [1, 5], concurrency: [2] };
  const experiments = [{ name, ...sweep, requests: 20 }];
  writeFileSync(scenario, JSON.stringify({ version: 1, name, base: 'mulambda', experiments }));
  const { stdout } = await whiskrank([
    'evaluate',
    '--scenario',
    scenario,
    '--json',
    '--report',
    report,
  ]);
  const { policies, cases } = JSON.parse(stdout);
  const browser = await startChromium();
  try {
    const page = await browser.newPage();
    await page.goto(pathToFileURL(report).href);
    expect(await page.textContent('h1')).toContain(name);
    expect(await page.locator('img').count()).toBe(0);
    expect(await page.locator('figure [aria-label=line]').count()).toBe(10);
    expect(await page.locator('details tbody tr').count()).toBe(10);
    expect(await misfits(page)).toEqual([]);
    const near = (value, { low, high }) => [value, low, high].map((one) => expect.closeTo(one, 4));
    const lastNumbers = (row) => Object.values(row).slice(-3).map(Number);
    const overall = await saveChart(page, /^Accuracy in all of/);
    expect(overall.rows.map(lastNumbers)).toEqual(
      policies.map((row) => near(row.meanAccuracy, row.meanAccuracyInterval)),
    );
    const { rows } = await saveChart(page, /^Mean latency by size/);
    const { policy, meanFctMs, meanFctIntervalMs: ms } = cases[1].policies[2];
    expect(lastNumbers(rows.find((row) => row.name === policy && row.size === '5'))).toEqual(
      near(meanFctMs / 1000, { low: ms.low / 1000, high: ms.high / 1000 }),
    );
    const sweepChart = page.getByRole('img', { name: /^Mean latency by size/ });
    expect(await sweepChart.locator('[aria-label=rule] line').count()).toBe(10);
  } finally {
    await browser.close();
  }
});
