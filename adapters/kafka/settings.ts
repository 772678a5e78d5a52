import type { KafkaConfig, SASLOptions } from 'kafkajs';
import { z } from 'zod';
import { InputError } from '../../lib/input-error';
import { readCertificates, readClientIdentity, type NamedFile } from '../network/tls';

const brokerSchema = z.string().regex(/^[^\s/:@]+:\d+$/, 'expected host:port, separated by commas');

/** Spread them into a daemon's own schema. docs/variables.md describes each. */
export const kafkaVariables = {
  WHISKRANK_KAFKA_BROKERS: z
    .string()
    .transform((list) => list.split(',').map((broker) => broker.trim()))
    .pipe(z.array(brokerSchema))
    .optional(),
  WHISKRANK_KAFKA_TOPIC: z.string().default('events'),
  WHISKRANK_KAFKA_TLS: z.stringbool('expected true or false').default(false),
  WHISKRANK_KAFKA_CA_FILE: z.string().optional(),
  WHISKRANK_KAFKA_SERVER_NAME: z.string().optional(),
  WHISKRANK_KAFKA_CERT_FILE: z.string().optional(),
  WHISKRANK_KAFKA_KEY_FILE: z.string().optional(),
  WHISKRANK_KAFKA_SASL_MECHANISM: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['plain', 'scram-sha-256', 'scram-sha-512']))
    .optional(),
  WHISKRANK_KAFKA_USERNAME: z.string().optional(),
  WHISKRANK_KAFKA_PASSWORD: z.string().optional(),
};

export type KafkaSettings = z.output<z.ZodObject<typeof kafkaVariables>>;
export type KafkaAccess = Pick<KafkaConfig, 'ssl' | 'sasl'> & { brokers: string[] };

type Suffix<Name> = Name extends `WHISKRANK_KAFKA_${infer Rest}` ? Rest : never;
type Setting = Suffix<keyof KafkaSettings>;

/** A setting that would be ignored is refused, so that nobody believes in a TLS that is off. */
const NEEDS: [Setting, Setting[]][] = [
  ['TLS', ['BROKERS']],
  ['CA_FILE', ['TLS']],
  ['SERVER_NAME', ['TLS']],
  ['CERT_FILE', ['TLS', 'KEY_FILE']],
  ['KEY_FILE', ['CERT_FILE']],
  ['SASL_MECHANISM', ['BROKERS', 'USERNAME', 'PASSWORD']],
  ['USERNAME', ['SASL_MECHANISM']],
  ['PASSWORD', ['SASL_MECHANISM']],
];

/** How to reach the brokers, or undefined if there are none. Reads the files, once. */
export function kafkaAccess(settings: KafkaSettings): KafkaAccess | undefined {
  for (const [setting, needs] of NEEDS) {
    const unmet = needs.find((need) => !settings[`WHISKRANK_KAFKA_${need}`]);
    if (unmet && settings[`WHISKRANK_KAFKA_${setting}`]) {
      const needed = `WHISKRANK_KAFKA_${unmet}${unmet === 'TLS' ? '=true' : ''}`;
      throw new InputError(`WHISKRANK_KAFKA_${setting}: needs ${needed}`);
    }
  }
  const brokers = settings.WHISKRANK_KAFKA_BROKERS;
  return brokers && { brokers, ssl: tlsOptions(settings), sasl: saslOptions(settings) };
}

function tlsOptions(settings: KafkaSettings): KafkaConfig['ssl'] {
  if (!settings.WHISKRANK_KAFKA_TLS) return false;
  const [ca, cert, key] = (['CA', 'CERT', 'KEY'] as const).map((kind): NamedFile | undefined => {
    const variable = `WHISKRANK_KAFKA_${kind}_FILE` as const;
    const path = settings[variable];
    return path === undefined ? undefined : { variable, path };
  });
  const servername = settings.WHISKRANK_KAFKA_SERVER_NAME;
  return {
    ...(ca && { ca: readCertificates(ca) }),
    ...(cert && key && readClientIdentity(cert, key)),
    ...(servername && { servername }),
  };
}

function saslOptions(settings: KafkaSettings): SASLOptions | undefined {
  const {
    WHISKRANK_KAFKA_SASL_MECHANISM: mechanism,
    WHISKRANK_KAFKA_USERNAME: username,
    WHISKRANK_KAFKA_PASSWORD: password,
  } = settings;
  return mechanism && ({ mechanism, username, password } as SASLOptions);
}
