import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fetchTrace } from '../../../training/reproduction/fetch-trace';
import { describeWithTar, FIRST_DAY, madeUpDay, packArchive } from '../../support/azure-archive';
import { scratchFolder } from '../../support/cli';
import { fileServer } from '../../support/servers/file-server';

jest.mock('../../../adapters/process/progress', () => ({
  withProgress: (_: unknown, work: (step: () => void) => unknown) => work(() => {}),
}));

const scratch = scratchFolder();
const day = madeUpDay(2);
const archiveOf = (files: Record<string, string>) => readFileSync(packArchive(scratch, files));
const realLayout = () =>
  archiveOf({
    'app_memory_percentiles.anon.d01.csv': 'HashOwner,HashApp,SampleCount,AverageAllocatedMb\n',
    'function_durations_percentiles.anon.d01.csv': 'HashOwner,HashApp,HashFunction,Average\n',
    [FIRST_DAY]: day,
    'invocations_per_function_md.anon.d02.csv': madeUpDay(1),
  });
const server = fileServer({
  '/trace': (_, response) => response.end(realLayout()),
  '/short': (_, response) => response.end(realLayout().subarray(0, 300)),
  '/page': (_, response) => response.end('<html>Sign in</html>'),
  '/other': (_, response) => response.end(archiveOf({ [FIRST_DAY]: 'a,b\n' })),
});
let cache: string;
let log: jest.SpyInstance;

beforeEach(() => {
  cache = mkdtempSync(join(scratch, 'cache-'));
  server.requests.length = 0;
  log = jest.spyOn(console, 'error').mockImplementation(() => {});
});
afterEach(() => log.mockRestore());

describeWithTar('fetching the trace', () => {
  test('downloads once from the first address that works, with credit, and keeps one day', async () => {
    const urls = ['/gone', '/trace', '/page'].map(server.url);
    const path = await fetchTrace(urls, cache);
    expect(readFileSync(path, 'utf8')).toBe(day);
    expect(readdirSync(dirname(path))).toEqual([basename(path)]);
    expect(log).toHaveBeenCalledWith(expect.stringMatching(/CC-BY 4.0; Shahrad/));
    expect(await fetchTrace(urls, cache)).toBe(path);
    expect(server.requests).toEqual(['/gone', '/trace']);
  });

  test("does not take one address's file for another's", async () => {
    await fetchTrace([server.url('/trace')], cache);
    await expect(fetchTrace([server.url('/gone')], cache)).rejects.toThrow(/404/);
  });

  test.each([
    ['/gone', /404; try again, or use --mirror URL or --trace FILE$/],
    ['/short', /^cannot unpack/],
    ['/page', /^cannot unpack/],
    ['/other', /is not a trace/],
  ])('caches nothing from %s', async (route, message) => {
    await expect(fetchTrace([server.url(route)], cache)).rejects.toThrow(message);
    expect(readdirSync(cache).flatMap((folder) => readdirSync(join(cache, folder)))).toEqual([]);
  });
});

test('refuses a cache that is a file before it downloads', async () => {
  const file = join(cache, 'file');
  writeFileSync(file, '');
  await expect(fetchTrace([server.url('/trace')], file)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(file),
  });
  expect(server.requests).toEqual([]);
});
