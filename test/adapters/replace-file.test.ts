import { closeSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../../adapters/replace-file';
import { scratchFolder } from '../support/cli';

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
