import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { scratchFolder, whiskrank } from '../../support/cli';
import { startChromium } from '../../support/servers/chromium';

const scratch = scratchFolder();

test('the report draws a sweep, and shows names as text', async () => {
  const [scenario, report] = ['own.yaml', 'report.html'].map((name) => join(scratch, name));
  const name = '<img src=x>';
  const sweep = { schedules: ['parity'], useCases: ['PSA'], sizes: [1, 5], concurrency: [2] };
  const experiments = [{ name, ...sweep, requests: 20 }];
  writeFileSync(scenario, JSON.stringify({ version: 1, name, base: 'mulambda', experiments }));
  await whiskrank(['evaluate', '--scenario', scenario, '--report', report]);
  const browser = await startChromium();
  try {
    const page = await browser.newPage();
    await page.goto(pathToFileURL(report).href);
    expect(await page.textContent('h1')).toContain(name);
    expect(await page.locator('img').count()).toBe(0);
    expect(await page.locator('figure [aria-label=line]').count()).toBe(10);
    expect(await page.locator('details tbody tr').count()).toBe(10);
  } finally {
    await browser.close();
  }
});
