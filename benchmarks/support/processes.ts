import { execFile } from 'node:child_process';

export const MINUTE_MS = 60_000;
const MAX_OUTPUT_BYTES = 256 * 2 ** 20;
const MAX_SHOWN_CHARACTERS = 4000;

export interface RunOptions {
  readonly environment?: NodeJS.ProcessEnv;
  readonly timeoutMs?: number;
  /** The exit status that counts as success. */
  readonly status?: number;
}

/** Gives stdout. A failure shows the end of the command's output. */
export function run(command: string, args: string[], options: RunOptions = {}): Promise<string> {
  const { environment: env = process.env, timeoutMs: timeout = 3 * MINUTE_MS } = options;
  return new Promise((resolve, reject) => {
    execFile(command, args, { env, timeout, maxBuffer: MAX_OUTPUT_BYTES }, (error, out, err) => {
      const status = error ? error.code : 0;
      if (!error?.killed && status === (options.status ?? 0)) return resolve(out);
      const ending = error?.killed ? `did not end in ${timeout} ms` : `ended with ${status}`;
      const shown = args.map((arg, index) => (args[index - 1] === '--auth' ? '...' : arg));
      const output = `${out}${err}`.slice(-MAX_SHOWN_CHARACTERS);
      reject(new Error(`${command} ${shown.join(' ')} ${ending}\n${output}`));
    }).stdin?.end();
  });
}

/** Jest would hold `console.log` back until the end of a run that takes many minutes. */
export function say(line: string): void {
  process.stderr.write(`${line}\n`);
}
