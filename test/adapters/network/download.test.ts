import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { download } from '../../../adapters/network/download';
import { scratchFolder } from '../../support/cli';
import { fileServer } from '../../support/servers/file-server';

const path = join(scratchFolder(), 'file');
const LIMITS = { maxMb: 1, timeoutMs: 10_000 };
const server = fileServer({
  '/file': (_, response) => response.end('contents'),
  '/moved': (_, response) => response.writeHead(302, { location: '/file' }).end(),
  '/large': (_, response) => response.write(Buffer.alloc(2 ** 20 + 1)),
  '/stalls': (_, response) => response.write('a start'),
  '/silent': () => {},
  '/cut': (_, response) =>
    response.writeHead(200, { 'content-length': 100 }).write('a start', () => response.destroy()),
});

test('follows a redirect, and reports its progress', async () => {
  const onProgress = jest.fn();
  await download(server.url('/moved'), path, { ...LIMITS, onProgress });
  expect(readFileSync(path, 'utf8')).toBe('contents');
  expect(onProgress).toHaveBeenLastCalledWith(1);
});

test.each([
  ['a missing file, without showing the query', '/gone?key=secret', {}, /\/gone: .* 404$/],
  ['a body past the cap', '/large', {}, /larger than 1 MB/],
  ['a body that stalls', '/stalls', { timeoutMs: 100 }, /more than 0.1 s/],
  ['a server that never answers', '/silent', { timeoutMs: 100 }, /more than 0.1 s/],
  ['a body that is cut off', '/cut', {}, /^cannot download .*\/cut: \w/],
])('refuses %s', async (_, route, limits, message) => {
  await expect(download(server.url(route), path, { ...LIMITS, ...limits })).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(message),
  });
});
