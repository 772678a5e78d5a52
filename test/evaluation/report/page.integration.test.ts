import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { scratchFolder, whiskrank } from '../../support/cli';
import { misfits } from '../../support/saved-charts';
import { startChromium } from '../../support/servers/chromium';

const report = join(scratchFolder(), 'report.html');

test('the report opens with the verdict, and hides no column at any width', async () => {
  await whiskrank(['evaluate', '--episodes', '2', '--report', report]);
  const browser = await startChromium();
  try {
    const page = await browser.newPage();
    await page.goto(pathToFileURL(report).href);
    expect(await page.textContent('h2')).toBe('Should I install this?');
    expect(await page.textContent('.answer')).toMatch(/whiskrank-hold .* stock.* FPC/);
    expect(await page.locator('.upright thead').first().textContent()).toContain('whiskrank-hold');
    expect(await misfits(page)).toEqual([]);
    for (const width of [1400, 1141, 1000, 761, 360]) {
      await page.setViewportSize({ width, height: 800 });
      const overflowing = await page.$$eval('html, .scroll', (all) =>
        all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.textContent),
      );
      expect({ width, overflowing }).toEqual({ width, overflowing: [] });
    }
  } finally {
    await browser.close();
  }
});
