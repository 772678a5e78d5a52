import { readFileSync } from 'node:fs';
import { OpenWhiskApi } from '../../../adapters/openwhisk/api';
import { readOpenWhiskSettings } from '../../../adapters/openwhisk/settings';
import { ACCURATE, useStack } from '../../selection/service/stack';
import { makeCertificates, makeOpenWhiskCertificate } from '../../support/certificates';
import { scratchFolder, whiskrank } from '../../support/cli';
import { keyOf } from '../../../benchmarks/support/servers/model-controller';
import { startTlsFront } from '../../support/servers/tls-front';

const scratch = scratchFolder();
const stack = useStack();
const own = makeOpenWhiskCertificate(scratch, 'own');
const lookalike = makeOpenWhiskCertificate(scratch, 'lookalike');
const signed = makeCertificates(scratch);
let front;

afterEach(() => front?.stop());

async function variablesFor(identity, caFile) {
  front = await startTlsFront(stack.controller.url, identity);
  return {
    WHISKRANK_OPENWHISK_URL: front.url,
    WHISKRANK_OPENWHISK_AUTH: keyOf('guest'),
    WHISKRANK_OPENWHISK_CA_FILE: caFile ?? '',
  };
}

const askApi = async (variables) =>
  new OpenWhiskApi(await readOpenWhiskSettings(variables)).namespace();

const askClient = (caFile) =>
  stack
    .client('guest', {
      openWhiskUrl: front.url,
      openWhiskCa: caFile && readFileSync(caFile, 'utf8'),
    })
    .ask(ACCURATE);

test.each([
  ["OpenWhisk's default certificate, once it is named", own, own.certFile],
  ['a named authority, under the right name', signed.server, signed.caFile],
])('the commands, the selector and the client accept %s', async (_, identity, caFile) => {
  const variables = await variablesFor(identity, caFile);
  expect(await askApi(variables)).toBe('guest');
  await stack.restart(variables);
  expect((await askClient(caFile)).action).toBe('/guest/models/large');
});

test.each([
  ['a default certificate that is not named', own, undefined],
  ['another certificate of the same name', lookalike, own.certFile],
  ["a named authority's certificate for another name", signed.client, signed.caFile],
])('they refuse %s, and send no key', async (_, identity, caFile) => {
  const variables = await variablesFor(identity, caFile);
  // Twice, since a resumed TLS session is not checked again.
  for (let tries = 0; tries < 2; tries++) {
    await expect(askApi(variables)).rejects.toThrow(/certificate in WHISKRANK_OPENWHISK_CA_FILE/);
  }
  expect(stack.controller.requests).toEqual([]);
  await expect(askClient(caFile)).rejects.toThrow(/gave no result.*certificate/);
  expect(stack.controller.requests.filter((line) => line.startsWith('POST'))).toEqual([]);
});

test('NODE_EXTRA_CA_CERTS serves too, and doctor reads the variable', async () => {
  const variables = {
    ...(await variablesFor(own, own.certFile)),
    WHISKRANK_SELECTOR_URL: stack.url,
    WHISKRANK_REDIS_URL: stack.redisServer.url,
  };
  const extra = {
    ...variables,
    WHISKRANK_OPENWHISK_CA_FILE: '',
    NODE_EXTRA_CA_CERTS: own.certFile,
  };
  const [asked, ...doctors] = await Promise.all([
    whiskrank(['ask', 'classify', '-p', 'n=1'], extra),
    whiskrank(['doctor'], extra),
    whiskrank(['doctor'], variables),
  ]);
  expect(JSON.parse(asked.stdout)).toEqual({ n: 1 });
  // The stand-in has no front page, so this is its own answer, through TLS.
  for (const { stdout } of doctors) expect(stdout).toContain('answers (HTTP 401)');
});
