import { z } from 'zod';
import { readEnvironment } from '../../adapters/process/environment';
import { serverUrl } from '../../adapters/network/server-url';
import { InputError } from '../../lib/input-error';
import { printable } from '../../lib/printable';
import { SelectionError, SelectorClient } from './client';
import { readOpenWhiskSettings } from '../../adapters/openwhisk/settings';

const DEFAULT_URL = 'http://127.0.0.1:9465';

const variablesSchema = z.object({
  WHISKRANK_SELECTOR_URL: serverUrl(
    `the selector's URL, such as ${DEFAULT_URL}`,
    'WHISKRANK_OPENWHISK_AUTH',
  ).default(DEFAULT_URL),
});

export async function withSelectorClient<Result>(
  client: string | undefined,
  work: (client: SelectorClient) => Promise<Result>,
): Promise<Result> {
  const selectorUrl = readEnvironment(variablesSchema, process.env).WHISKRANK_SELECTOR_URL;
  const { url: openWhiskUrl, ca: openWhiskCa, auth } = await readOpenWhiskSettings(process.env);
  try {
    return await work(new SelectorClient({ selectorUrl, openWhiskUrl, openWhiskCa, auth, client }));
  } catch (error) {
    if (!(error instanceof SelectionError)) throw error;
    const advice = error.reason === 'unreachable' ? '; check WHISKRANK_SELECTOR_URL' : '';
    throw new InputError(printable(error.message) + advice);
  }
}
