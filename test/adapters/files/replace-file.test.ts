import { closeSync, openSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../../../adapters/files/replace-file';
import { scratchFolder } from '../../support/cli';

const folder = scratchFolder();

test('a reader that has the file open still gets all of the old one', () => {
  const path = join(folder, 'checkpoint.json');
  replaceFile(path, 'the old contents');
  const reader = openSync(path, 'r');
  replaceFile(path, 'new');
  expect(readFileSync(reader, 'utf8')).toBe('the old contents');
  closeSync(reader);
  expect(readFileSync(path, 'utf8')).toBe('new');
  expect(readdirSync(folder)).toEqual(['checkpoint.json']);
});

test("it keeps a private file private, and leaves the user's neighbouring files alone", () => {
  const path = join(folder, 'profiles.json');
  writeFileSync(path, 'old', { mode: 0o600 });
  writeFileSync(`${path}.partial`, 'mine');
  replaceFile(path, 'new');
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(readFileSync(`${path}.partial`, 'utf8')).toBe('mine');
});
