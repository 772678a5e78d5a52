import { ExperimentTally } from '../../../agent/experiment-tally';
import { isModelWindow } from '../../../core/protocol/experiment';
import { callsOver } from '../../support/experiment';
import { startChromium } from '../../support/servers/chromium';
import { WatchedCluster } from './watched-cluster';

let browser, cluster;

beforeAll(async () => {
  browser = await startChromium();
  cluster = await WatchedCluster.start();
});

afterAll(async () => {
  await browser.close();
  await cluster.stop();
});

test("an experiment's result is on the page, fits a phone, and its names stay text", async () => {
  const name = `guest/"><img src=x onerror="ran=1">`;
  const tally = new ExperimentTally(cluster.client, 'whiskrank:experiment', null, { offsetMs: 0 });
  const callsOf = (window) => Array(50).fill({ name, runMs: isModelWindow(window) ? 40 : 90 });
  for (const call of callsOver(8, callsOf)) tally.onSettled(call);
  await tally.flush();

  const page = await browser.newPage({ bypassCSP: true, viewport: { width: 360, height: 800 } });
  await page.goto(await cluster.addAgent({ policy: 'greedy' }));
  await page.locator('#experiment', { hasText: 'The model is faster.' }).waitFor();
  expect(await page.locator('#experiment tr', { hasText: name }).innerText()).toContain('better');
  expect(await page.locator('img').count()).toBe(0);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
});
