import { z } from 'zod';

/** Messages quote these URLs, so they may hold no secret. */
export function serverUrl(expected: string, loginVariables: string): z.ZodType<string> {
  return z
    .url({ protocol: /^https?$/, error: `expected ${expected}` })
    .refine((url) => !/[@?#]/.test(url), `give only the address; a login goes in ${loginVariables}`)
    .transform((url) => url.replace(/\/+$/, ''));
}
