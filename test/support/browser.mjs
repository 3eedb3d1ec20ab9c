import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const onPath = NAMES.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
const executablePath =
  process.env.SPECTROGRADE_BROWSER || [...onPath, chromium.executablePath()].find((path) => existsSync(path));

/** Without a browser its tests are skipped. In CI they run, and fail. */
export const wantsBrowser = Boolean(executablePath || process.env.CI);

export function startBrowser() {
  if (!executablePath) throw new Error('no Chromium is on the PATH; install it, or set SPECTROGRADE_BROWSER');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/** Opens a file. `trouble` lists what it logged, threw or asked the network for. */
export async function openPage(browser, path) {
  const [page, url, trouble] = [await browser.newPage(), pathToFileURL(path).href, []];
  page.on('console', (message) => trouble.push(message.text()));
  page.on('pageerror', (error) => trouble.push(error.message));
  page.on(
    'request',
    (request) => request.url() !== url && !request.url().startsWith('data:') && trouble.push(request.url()),
  );
  await page.goto(url);
  return { page, trouble };
}
