import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { chromium, type Browser } from 'playwright-core';

const NAMES = [
  process.env.WHISKRANK_TEST_CHROMIUM || 'chromium',
  'chromium-browser',
  'google-chrome',
];

/** The machine's own, headless. Playwright turns off its background traffic. */
export function startChromium(): Promise<Browser> {
  const folders = process.env.PATH!.split(delimiter);
  const paths = NAMES.flatMap((name) => folders.map((folder) => resolve(folder, name)));
  const executablePath = paths.find((path) => existsSync(path));
  if (!executablePath) throw new Error('no Chromium; run scripts/install-test-servers.sh');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
