import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { readEnvironment } from '../../../adapters/process/environment';
import { kafkaAccess, kafkaVariables } from '../../../adapters/kafka/settings';
import { makeCertificates } from '../../support/certificates';
import { scratchFolder } from '../../support/cli';

const { caFile, server, client } = makeCertificates(scratchFolder());
const BROKERS = 'a:9093, b:9093';
const tls = { BROKERS, TLS: 'true' };

function access(settings: Record<string, string>) {
  const variables = Object.entries(settings).map(([key, text]) => [`WHISKRANK_KAFKA_${key}`, text]);
  return kafkaAccess(readEnvironment(z.object(kafkaVariables), Object.fromEntries(variables)));
}

test("Kafka is off without brokers, plain by default, and TLS alone trusts Node's authorities", () => {
  expect(access({ TLS: 'false' })).toBeUndefined();
  expect(access({ BROKERS })).toEqual({ brokers: ['a:9093', 'b:9093'], ssl: false });
  expect(access(tls).ssl).toEqual({});
});

test.each<[string, Record<string, string>]>([
  ['BROKERS.0: expected host:port', { BROKERS: 'me:s3cret@a:9093' }],
  ['TLS: expected true or false', { BROKERS, TLS: 'maybe' }],
  ['TLS: needs WHISKRANK_KAFKA_BROKERS', { TLS: 'true' }],
  ['CA_FILE: needs WHISKRANK_KAFKA_TLS=true', { BROKERS, CA_FILE: caFile }],
  ['CA_FILE: cannot read the file (ENOENT)', { ...tls, CA_FILE: '/absent/s3cret' }],
  ['CA_FILE: expected a file with a certificate', { ...tls, CA_FILE: client.keyFile }],
  ['CERT_FILE: needs WHISKRANK_KAFKA_KEY_FILE', { ...tls, CERT_FILE: client.certFile }],
  ['KEY_FILE: expected a file with a private key', { ...tls, CERT_FILE: caFile, KEY_FILE: caFile }],
  ['KEY_FILE: not the key of', { ...tls, CERT_FILE: client.certFile, KEY_FILE: server.keyFile }],
  [
    'KEY_FILE: cannot read the file',
    { ...tls, CERT_FILE: client.certFile, KEY_FILE: readFileSync(client.keyFile, 'utf8') },
  ],
  ['SASL_MECHANISM: Invalid option', { BROKERS, SASL_MECHANISM: 's3cret' }],
  ['SASL_MECHANISM: needs WHISKRANK_KAFKA_USERNAME', { BROKERS, SASL_MECHANISM: 'PLAIN' }],
  ['PASSWORD: needs WHISKRANK_KAFKA_SASL_MECHANISM', { BROKERS, PASSWORD: 's3cret' }],
])('says "%s", and no secret', (message, settings) => {
  const reading = () => access(settings);
  expect(reading).toThrow(expect.objectContaining({ name: 'InputError' }));
  expect(reading).toThrow(`WHISKRANK_KAFKA_${message}`);
  expect(reading).not.toThrow(/s3cret|BEGIN/);
});
