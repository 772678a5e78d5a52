import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { extractMember } from '../../../adapters/files/tar';
import { describeWithTar, packArchive } from '../../support/azure-archive';
import { scratchFolder } from '../../support/cli';

const [scratch, out] = [scratchFolder(), scratchFolder()];

describeWithTar('unpacking', () => {
  const outPath = join(out, 'member');
  let archivePath: string;
  const extract = (member: string) =>
    extractMember({ archivePath, member, outPath, maxMb: 1, timeoutMs: 10_000 });
  beforeAll(() => {
    archivePath = packArchive(scratch, { small: 'contents', large: '0'.repeat(2 ** 21) });
  });

  test('writes the one member and nothing else', async () => {
    await extract('small');
    expect(readFileSync(outPath, 'utf8')).toBe('contents');
    expect(readdirSync(out)).toEqual(['member']);
  });

  test.each([
    ['large', /larger than 1 MB/],
    ['absent', /absent: Not found in archive/],
  ])('refuses the member "%s"', async (member, message) => {
    await expect(extract(member)).rejects.toThrow(message);
  });
});
