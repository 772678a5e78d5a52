import { readActivationFile } from '../../../adapters/openwhisk/activation-file';
import { refusalOf, scratchFiles } from '../../workloads/fixtures';

const folder = scratchFiles();
const notes = { path: 'shop/pay', waitTime: 9, limits: { memory: 512, concurrency: 5 } };
const annotations = Object.entries(notes).map(([key, value]) => ({ key, value }));
const common = { activationId: 'a', namespace: 'guest', version: '0.0.2', start: 1000, end: 1300 };
const stored = { ...common, duration: 300, response: { statusCode: 2 }, annotations };
const overRest = { ...common, response: { status: 'action developer error' }, annotations };
const inElasticsearch = { _source: { ...stored, annotations: notes } };
const json = JSON.stringify;

async function read(text: string) {
  const activations = [];
  for await (const one of readActivationFile(folder.write(text))) activations.push(one);
  return activations;
}

test.each([
  ['a list', `\uFEFF${json([stored, stored], null, 2)}`],
  ['a record on each line', `\uFEFF${json(stored)}\r\n\r\n${json(stored)}\r\n`],
  ["the REST API's pages", `${json([overRest])}\n${json([overRest])}`],
  ["CouchDB's _all_docs", json({ total_rows: 2, rows: [{ doc: stored }, { doc: stored }] })],
  ["CouchDB's _find", json({ docs: [stored, stored] })],
  ["Elasticsearch's _search", json({ hits: { hits: [inElasticsearch, inElasticsearch] } })],
])('%s gives the same records', async (_, text) => {
  const expected = {
    ...{ activationId: 'a', action: 'shop/pay', caller: 'guest', version: '0.0.2', statusCode: 2 },
    ...{ memoryMb: 512, concurrency: 5, startMs: 1000, waitMs: 9, durationMs: 300 },
  };
  expect(await read(text)).toEqual([expected, expected]);
});

test('another document is told from an activation', async () => {
  expect(await read(json([{ _id: '_design/whisks' }, null]))).toEqual([undefined, undefined]);
});

test.each([
  ['', /it is empty/],
  [json([stored], null, 2).slice(0, -9), /not JSON.*one record on each line/],
  [`${json(stored)}\n{"secret`, /the line after record 1 is not JSON$/],
  [json([stored, { ...stored, start: 'noon' }]), /record 2[^]*start/],
])('a broken file is refused, with the place', async (text, reason) => {
  expect(await refusalOf(read(text))).toMatch(reason);
});
