import { mkdtempSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ensureCredentials, readCredentials } from '../../../live/testbed-services/credentials';
import { scratchFolder } from '../../support/cli';

const scratch = scratchFolder();

function generate() {
  const folder = mkdtempSync(join(scratch, 'credentials-'));
  ensureCredentials(folder);
  return { folder, ...readCredentials(folder) };
}

it('generates secrets of its own for each testbed, which only their owner can read', () => {
  const [first, second] = [generate(), generate()];
  expect(first.openWhiskAuth).toMatch(/^[\da-f-]{36}:[\da-f]{64}$/);
  expect(first.openWhiskAuth).not.toBe(second.openWhiskAuth);
  expect(first.couchDbPassword).not.toBe(second.couchDbPassword);
  const modes = readdirSync(first.folder).map((file) => statSync(join(first.folder, file)).mode);
  expect(modes.map((mode) => mode & 0o777)).toEqual([0o600, 0o600]);
});

it('keeps them from one run to the next', () => {
  const { folder, ...credentials } = generate();
  ensureCredentials(folder);
  expect(readCredentials(folder)).toEqual(credentials);
});
