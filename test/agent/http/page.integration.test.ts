import { once } from 'node:events';
import { createServer, get } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Browser, Page } from 'playwright-core';
import { anAction } from '../../support/cluster';
import { anIdleContainer, PlayedInvoker } from '../../support/played-invoker';
import { reportAsPlugin } from '../../support/reports';
import { startChromium } from '../../support/servers/chromium';
import { WatchedCluster } from './watched-cluster';

const WAIT_MS = 60_000;
jest.setTimeout(3 * WAIT_MS);

let browser: Browser, page: Page, cluster: WatchedCluster;

const untilShown = (selector: string, hasText: string) =>
  page.locator(selector, { hasText }).waitFor();

async function openPage(options = {}) {
  page = await browser.newPage(options);
  page.setDefaultTimeout(WAIT_MS);
}

beforeAll(async () => void (browser = await startChromium()));
afterAll(() => browser.close());
beforeEach(async () => void (cluster = await WatchedCluster.start()));
afterEach(async () => {
  await page.close();
  await cluster.stop();
});

test('markup in names, reasons and ids stays text, even without the security policy', async () => {
  const hostile = (mark) => `"'><img src=x onerror="ran='${mark}'">`;
  const [policy, name, fallback, callId] = ['policy', 'action', 'reason', 'id'].map(hostile);
  const action = anAction(`${name}</script><script>ran=1</script>`);
  const url = await cluster.addAgent({ policy: 'greedy', name: policy });
  await openPage({ bypassCSP: true });
  await page.goto(url);
  await cluster.arrive(callId, { action });
  await cluster.place(callId, 1, { action, fallback });
  await cluster.finish(callId, 1);

  const check = async () => {
    await untilShown('#header', policy);
    await untilShown('#figures', fallback);
    await untilShown('#invokers', action.name);
    for (const text of [action.name, fallback]) await untilShown('#recent', text);
    for (const text of [action.name, fallback, policy]) await untilShown('#explanation', text);
    expect(await page.inputValue('input')).toBe(callId);
    expect(await page.locator('img, script').count()).toBe(1);
    expect(await page.evaluate('typeof ran')).toBe('undefined');
  };
  await untilShown('#recent', fallback);
  await page.click('#recent a');
  await check();
  await page.reload();
  await check();
});

test("each action's deadlines and bad annotations are on the page and in the metrics", async () => {
  const url = await cluster.addAgent();
  await openPage();
  await page.goto(url);
  expect(await page.isVisible('#deadlines')).toBe(false);
  const action = anAction('guest/<b>detect</b>', { wishes: { deadlineMs: 100_000 } });
  const calls = [
    { action },
    { action },
    { action, waitedMs: 100_001 },
    { action: anAction('guest/typo', { wishes: { ignored: ['whiskrank-qos'] } }) },
  ];
  for (const [index, fields] of calls.entries()) {
    await cluster.place(`${index}`, 0, fields);
    await cluster.finish(`${index}`, 0);
  }
  await untilShown('#deadlines', 'whiskrank-qos');
  const row = page.locator('#deadlines tr', { hasText: action.name });
  expect(await row.locator('td').allInnerTexts()).toEqual([action.name, '3', '1', '66.6%', '']);
  const metrics = await (await fetch(`${url}/metrics`)).text();
  expect(metrics.match(/^whiskrank_(deadlines|ignored).*/gm)).toEqual([
    'whiskrank_deadlines_met_total{action="guest/<b>detect</b>"} 2',
    'whiskrank_deadlines_missed_total{action="guest/<b>detect</b>"} 1',
    'whiskrank_ignored_annotations_total{annotation="whiskrank-qos"} 1',
  ]);
});

test("containers are shown once an invoker reports, fit a phone, and an action's markup stays text", async () => {
  const url = await cluster.addAgent({ policy: 'greedy' });
  await openPage({ bypassCSP: true, viewport: { width: 360, height: 800 } });
  await page.goto(url);
  expect(await page.isVisible('#containers')).toBe(false);
  const [old, next] = ['old', 'next'].map((mark) =>
    anAction(`guest/<img src=x onerror="ran='${mark}'">`),
  );
  const invoker = new PlayedInvoker(cluster.redis.url, 1);
  const stopReporting = reportAsPlugin(cluster.client, '0');
  try {
    await invoker.list('whiskrank', [anIdleContainer(1, old)]);
    await invoker.report('gone', { container: 1, loss: 'evicted', evictedFor: next.name });
    await invoker.report('preparing', { container: 2, action: next, reason: 'next-step' });
    await untilShown('#containers', '1 of 3 invokers report · 1 evicted · 1 prepared, 0 of them');
    await untilShown('#containers', 'whiskrank keeps them');
    const row = page.locator('#containers tr', { hasText: old.name });
    expect(await row.innerText()).toContain(`${next.name} needed room`);
    expect(await page.locator('img').count()).toBe(0);
    const overflow = 'containers.scrollWidth - containers.clientWidth';
    expect(await page.evaluate(`[typeof ran, ${overflow}]`)).toEqual(['undefined', 0]);

    await cluster.client.set('whiskrank:rollout', '{"v":1,"mode":"off"}');
    await untilShown('#containers', "OpenWhisk's own rules keep them, since the roll-out is off.");
  } finally {
    stopReporting();
    invoker.close();
  }
});

test('behind a path prefix it updates by itself, explains, and asks for nothing else', async () => {
  const url = await cluster.addAgent();
  const prefix = '/tools/whiskrank';
  const proxy = createServer((request, response) => {
    get(`${url}/${request.url.slice(prefix.length)}`, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    ).on('error', () => response.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const address = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}${prefix}`;
  const [requested, complaints] = [new Set(), []];
  await openPage({ viewport: { width: 360, height: 800 } });
  page.on('request', (request) => requested.add(request.url().split('?')[0]));
  page.on('console', (message) => complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(error.message));
  try {
    const response = await page.goto(address);
    expect(response.headers()['content-security-policy']).toMatch(/^default-src 'none'/);
    await untilShown('#recent', 'None yet');
    await cluster.place('first', 2);
    await cluster.finish('first', 2, { initTime: 300 });
    await cluster.arrive('second');
    await cluster.place('second', 2);
    await untilShown('#recent', 'second');

    await page.fill('input', ' second ');
    await page.press('input', 'Enter');
    await untilShown(
      '.sentence',
      'It went to invoker 2, the first choice of the policy whiskrank-hold',
    );
    await untilShown('#explanation', 'inputs that differ most');
    await cluster.finish('second', 2);
    await untilShown('.sentence', 'It started warm');
    await page.fill('input', 'unknown');
    await page.press('input', 'Enter');
    await untilShown('#explanation', 'not among');

    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
    expect([[...requested], complaints]).toEqual([[address], []]);
  } finally {
    proxy.close().closeAllConnections();
  }
});

test('says when it has lost the agent, until the agent is back', async () => {
  const url = await cluster.addAgent({ policy: 'greedy' });
  await openPage();
  await page.goto(url);
  expect(await page.isVisible('#lost')).toBe(false);
  await cluster.stopAgents();
  await untilShown('#lost', 'Lost contact with the agent');
  await cluster.addAgent({ policy: 'hiku', port: Number(new URL(url).port) });
  await untilShown('#header', 'hiku');
  expect(await page.isVisible('#lost')).toBe(false);
});
