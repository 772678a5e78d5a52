import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

export const REPOSITORY = resolve(__dirname, '..', '..');
export const CLI_ARGUMENTS = ['.cache/compiled/cli/main.js'];

/** Runs the real program to its end. */
export function whiskrank(args: string[], env = {}) {
  const options = { cwd: REPOSITORY, env: { ...process.env, ...env }, timeout: 55_000 };
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((done) => {
    execFile(process.execPath, [...CLI_ARGUMENTS, ...args], options, (error, stdout, stderr) =>
      done({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

/** A folder that lasts as long as the test file. Call it at the top of the file. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'whiskrank-test-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}
