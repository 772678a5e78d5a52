#!/usr/bin/env node
import { Command } from 'commander';
import { InputError } from '../core/input-error';
import { version } from '../package.json';

const program = new Command('whiskrank')
  .description('A learned scheduler for Apache OpenWhisk')
  .version(version);

program.parseAsync().catch((error: unknown) => {
  console.error(error instanceof InputError ? `error: ${error.message}` : error);
  process.exit(1);
});
