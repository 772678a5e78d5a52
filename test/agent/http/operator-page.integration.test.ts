import type { Browser, Page } from 'playwright-core';
import { anAction, someInvokers } from '../../support/cluster';
import { aControllerReport } from '../../support/reports';
import { startChromium } from '../../support/servers/chromium';
import { WatchedCluster } from './watched-cluster';

let browser: Browser, page: Page, cluster: WatchedCluster, url: string;

const untilShown = (selector, hasText) => page.locator(selector, { hasText }).waitFor();
const textOf = async (path) => (await fetch(url + path)).text();
const cellsOf = (selector) => page.locator(selector).first().locator('td').allInnerTexts();

beforeAll(async () => void (browser = await startChromium()));
afterAll(() => browser.close());
beforeEach(async () => {
  cluster = await WatchedCluster.start(someInvokers(2, { 0: { memoryMb: 512 } }));
  url = await cluster.addAgent({ policy: 'hiku' });
  page = await browser.newPage();
  await page.goto(url);
});
afterEach(async () => {
  await page.close();
  await cluster.stop();
});

test('the header gives each mode, and is green only while the agent places every call', async () => {
  await untilShown('#notices', 'No controller reports');
  for (const [reports, badge, notice] of [
    [[{ mode: 'off' }], 'off', 'WhiskRank is switched off'],
    [[{ mode: 'shadow' }], 'shadow', 'in shadow mode'],
    [[{ mode: 'experiment' }], 'experiment', 'take turns'],
    [[{ namespaces: ['<b>shop'] }], 'on, in part', 'covers <b>shop'],
    [[{}, { mode: 'off' }], 'mixed', 'controllers differ'],
    [[{}, {}], 'on', ''],
  ]) {
    for (const [id, report] of reports.entries()) {
      const text = JSON.stringify(aControllerReport({ ...report, atMs: Date.now() }));
      await cluster.client.hset('whiskrank:controllers', id, text);
    }
    await untilShown('#header .badge', RegExp(`^roll-out ${badge}$`));
    const green = await page.locator('#header .good').allInnerTexts();
    expect(green).toEqual(notice ? [] : ['roll-out on', 'active']);
    expect(await page.textContent('#notices')).toMatch(notice || /^$/);
    const [mode] = badge.split(',');
    expect(JSON.parse(await textOf('/status')).rollout.mode).toBe(mode);
    expect(await textOf('/metrics')).toContain(`whiskrank_rollout_mode{mode="${mode}"} 1`);
  }
});

test("the roll-out's own placements are not shown as fallbacks", async () => {
  for (const [id, fallback] of ['off', 'off', 'timeout'].entries()) {
    await cluster.place(`${id}`, 1, { fallback });
  }
  await untilShown('#figures', /Fallbacks1since the start: timeout 1Left to OpenWhisk2.*: off 2/);
  expect(await page.locator('#recent .warn').allInnerTexts()).toEqual(['timeout']);
});

test('an invoker full of idle containers shows as full, and its evictions are charted', async () => {
  for (const [id, name] of ['a', 'b', 'c', 'a'].entries()) {
    await cluster.place(`${id}`, 0, { action: anAction(`guest/${name}`) });
    await cluster.finish(`${id}`, 0, { initTime: 50 });
  }
  await untilShown('#charts', /Cold starts a minute first 3 evicted 1/);
  await untilShown('#charts', /Containers lost a minute evicted 2/);
  expect((await cellsOf('#invokers tbody tr'))[3]).toBe('0 · 512 · 0');
  const [bar, idle] = await Promise.all(
    ['svg', 'path.is-idle'].map((part) => page.locator(`#invokers ${part}`).first().boundingBox()),
  );
  expect(idle.width).toBeCloseTo(bar.width);
  const { invokers } = JSON.parse(await textOf('/status'));
  expect(invokers[0]).toMatchObject({ busyMb: 0, idleMb: 512, freeMb: 0 });
  // The other invoker has the health test's container.
  expect(await textOf('/metrics')).toContain(`memory_bytes{state="idle"} ${640 * 2 ** 20}`);
});

test('a drained invoker is marked', async () => {
  await cluster.send('invoker-changes', {
    invokers: someInvokers(1, [{ drain: 'drained', status: 'down' }]),
  });
  await untilShown('#invokers h2', '1 drained');
  expect((await cellsOf('#invokers tbody tr'))[1]).toBe('down drained');
  const { invokers } = JSON.parse(await textOf('/status'));
  expect(invokers.map(({ drain }) => drain)).toEqual(['drained', null]);
  expect(await textOf('/metrics')).toContain('whiskrank_draining_invokers{phase="drained"} 1');
  expect(await textOf('/metrics')).toContain('whiskrank_unusable_invokers 0');
});

test('a failing action heads the table, with its cause, and fits a phone', async () => {
  expect(await page.isVisible('#actions')).toBe(false);
  const action = anAction(`guest/<img src=x>${'long'.repeat(20)}`);
  await cluster.place('cold', 1);
  await cluster.finish('cold', 1, { initTime: 300 });
  await cluster.place('crash', 1, { action });
  await cluster.finish('crash', 1, { statusCode: 2 });
  await untilShown('#actions', action.name);
  expect(await cellsOf('#actions tbody tr')).toEqual([
    ...[action.name, '1', '1', '0', '–'],
    'It crashes, or reaches its time limit.',
  ]);
  await untilShown('#recent .bad', 'failed');
  await page.setViewportSize({ width: 360, height: 800 });
  const overflows =
    '[...document.querySelectorAll("section")].map((s) => s.scrollWidth - s.clientWidth)';
  expect(Math.max(...(await page.evaluate(overflows)))).toBe(0);
});
