import { InputError } from '../../lib/input-error';

const FORM =
  'redis[s]+sentinel://[[user]:password@]host[:port][,host[:port]...]/primary[/database]' +
  '[?[sentinel_username=USER&]sentinel_password=PASSWORD]';
// `URL` takes only one host, and its errors carry the password. The plugin's SentinelUrl.java has
// the same grammar.
const URL_PATTERN =
  /^redis(?<tls>s)?\+sentinel:\/\/(?:(?<user>[^:@/?]*):(?<password>[^/?]+)@)?(?<hosts>[^@/?]+)\/(?<name>[\w.-]+)(?:\/(?<database>\d{1,5})?)?(?:\?(?<query>.+))?$/;
const HOST_PATTERN = /^(?:(?<name>[\w.-]+)|\[(?<ipv6>[\da-fA-F:.]+)\])(?::(?<port>\d{1,5}))?$/;
const OPTION_PATTERN = /^sentinel_(?<name>username|password)=(?<value>.+)$/;
const DEFAULT_PORT = 26_379;
export const MAX_PORT = 65_535;

export interface Endpoint {
  readonly host: string;
  readonly port: number;
}

export interface Login {
  readonly username?: string;
  readonly password?: string;
}

export interface SentinelUrl {
  /** For the sentinels and for Redis alike. */
  readonly usesTls: boolean;
  readonly sentinels: readonly Endpoint[];
  readonly sentinelLogin: Login;
  readonly primaryName: string;
  readonly redisLogin: Login;
  readonly database: number;
}

export function isSentinelUrl(url: string): boolean {
  return /^rediss?\+sentinel:/.test(url);
}

/** Its error quotes nothing, since a stray character can move a password into any part. */
export function parseSentinelUrl(url: string): SentinelUrl {
  const { tls, user, password, hosts, name, database, query } = groupsOf(URL_PATTERN, url);
  return {
    usesTls: tls !== undefined,
    sentinels: hosts!.split(',').map(parseEndpoint),
    sentinelLogin: query === undefined ? {} : parseSentinelLogin(query),
    primaryName: name!,
    redisLogin: { username: decode(user), password: decode(password) },
    database: Number(database ?? 0),
  };
}

export function formatEndpoint({ host, port }: Endpoint): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

function parseEndpoint(text: string): Endpoint {
  const { name, ipv6, port: digits } = groupsOf(HOST_PATTERN, text);
  const port = Number(digits ?? DEFAULT_PORT);
  if (port < 1 || port > MAX_PORT) throw malformed();
  return { host: name ?? ipv6!, port };
}

/** `URLSearchParams` is made for forms, and would turn a password's plus into a space. */
function parseSentinelLogin(query: string): Login {
  const options = query.split('&').map((option) => groupsOf(OPTION_PATTERN, option));
  const login: Login = Object.fromEntries(options.map(({ name, value }) => [name, decode(value)]));
  if (!login.password || Object.keys(login).length < options.length) throw malformed();
  return login;
}

function groupsOf(pattern: RegExp, text: string): Record<string, string | undefined> {
  const groups = pattern.exec(text)?.groups;
  if (!groups) throw malformed();
  return groups;
}

function decode(text: string | undefined): string | undefined {
  try {
    return text ? decodeURIComponent(text) : undefined;
  } catch {
    throw malformed();
  }
}

function malformed(): InputError {
  return new InputError(`expected the form ${FORM}, with any password percent-encoded`);
}
