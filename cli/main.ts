#!/usr/bin/env node
import { failIfStdoutFails } from '../adapters/process/stdout';
import { InputError } from '../lib/input-error';
import { createProgram } from './program';

failIfStdoutFails();

createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    console.error(error instanceof InputError ? `error: ${error.message}` : error);
    process.exit(1);
  });
