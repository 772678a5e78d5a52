import { readFileSync } from 'node:fs';
import { COMMANDS_PAGE, commandReference } from '../../scripts/write-command-reference';

test('docs/commands.md is what `npm run docs` writes', () => {
  expect(readFileSync(COMMANDS_PAGE, 'utf8')).toBe(commandReference());
});

test('it has nested commands, and the text that follows the options', () => {
  expect(commandReference()).toContain('### `whiskrank workflow apply`');
  expect(commandReference()).toContain('WHISKRANK_COUCHDB_PASSWORD');
});
