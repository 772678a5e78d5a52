import { destination, pino, type Logger } from 'pino';
import { z } from 'zod';

export type { Logger };

export const logLevelSchema = z
  .enum(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'])
  .default('info');

/** JSON lines on stderr, which leaves stdout to results. */
export function createLogger(name: string, level: z.output<typeof logLevelSchema>): Logger {
  return pino({ name, level }, destination(process.stderr.fd));
}
