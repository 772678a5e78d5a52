import { request as httpRequest, type IncomingMessage } from 'node:http';
import { Agent, request as httpsRequest } from 'node:https';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import { z } from 'zod';
import { InputError, messageOf } from '../../lib/input-error';
import { readCertificates } from '../network/tls';

const CA_VARIABLE = 'WHISKRANK_OPENWHISK_CA_FILE';
const MAX_RESPONSE_BYTES = 2 ** 20;
/** As in Node's own agent: shorter than a server keeps an idle connection. */
const IDLE_CONNECTION_MS = 5000;
const UNTRUSTED_CODES = /SELF_SIGNED|UNABLE_TO_(GET|VERIFY)|ALTNAME|SIGNATURE/;

/** Spread it into the schema of whatever reads `WHISKRANK_OPENWHISK_URL`. */
export const openWhiskTlsVariables = { [CA_VARIABLE]: z.string().optional() };

export interface OpenWhiskAddress {
  readonly url: string;
  /** Certificates in PEM, to trust in place of Node's authorities. */
  readonly ca?: string;
}

export interface JsonRequest {
  readonly method?: string;
  readonly headers?: Record<string, string>;
  readonly body?: object;
  /** For the whole exchange. */
  readonly timeoutMs: number;
  readonly maxBytes?: number;
}

export interface Reply {
  readonly status: number;
  /** Undefined unless it is JSON. */
  readonly body: unknown;
}

/**
 * Our own HTTP agents. With the global one, Node could share a connection with requests that check
 * host names differently.
 */
const agentsByCa = new Map<string | undefined, Agent>();

export function readOpenWhiskCa(variables: { [CA_VARIABLE]?: string }): string | undefined {
  const path = variables[CA_VARIABLE];
  return path ? readCertificates({ variable: CA_VARIABLE, path }) : undefined;
}

/**
 * Follows no redirect, and rejects with an `InputError` that holds no header. It does not use
 * `fetch`, which takes no certificates.
 */
export async function requestJson(
  { url, ca }: OpenWhiskAddress,
  path: string,
  { method, headers, body, timeoutMs, maxBytes = MAX_RESPONSE_BYTES }: JsonRequest,
): Promise<Reply> {
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const target = new URL(url + path);
    const request =
      target.protocol === 'https:'
        ? httpsRequest(target, { method, headers, signal, agent: agentFor(ca) })
        : httpRequest(target, { method, headers, signal });
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request.on('response', resolve).on('error', reject);
      request.end(body && JSON.stringify(body));
    });
    return { status: response.statusCode!, body: await readJson(response, maxBytes) };
  } catch (error) {
    const reason = signal.aborted ? `no answer in ${timeoutMs / 1000} s` : messageOf(error).trim();
    throw new InputError(`cannot reach OpenWhisk at ${url} (${reason}); ${adviceFor(error)}`);
  }
}

function adviceFor(error: unknown): string {
  const { code = '' } = error as NodeJS.ErrnoException;
  if (code === 'CERT_HAS_EXPIRED') return 'renew its certificate';
  if (UNTRUSTED_CODES.test(code)) return `name a copy of its certificate in ${CA_VARIABLE}`;
  return 'check WHISKRANK_OPENWHISK_URL';
}

function agentFor(ca: string | undefined): Agent {
  let agent = agentsByCa.get(ca);
  if (!agent) {
    agent = new Agent({
      ca,
      keepAlive: true,
      timeout: IDLE_CONNECTION_MS,
      checkServerIdentity: (host, certificate) =>
        isTrustedAsItself(certificate, ca) ? undefined : checkServerIdentity(host, certificate),
    });
    agentsByCa.set(ca, agent);
  }
  return agent;
}

/**
 * OpenWhisk's installers self-sign `CN=*.HOST`, which does not match HOST. Node asks about a name
 * only once the certificate has passed as trusted and in date. If the user has trusted this very
 * certificate, in `ca` or in NODE_EXTRA_CA_CERTS, its name adds nothing. selection/client/client.ts has
 * a copy of this rule.
 */
function isTrustedAsItself(certificate: PeerCertificate, ca: string | undefined): boolean {
  const { raw, subject, issuer, subjectaltname } = certificate;
  if (ca) return ca.replace(/\s/g, '').includes(raw.toString('base64'));
  return !subjectaltname && /^\*\./.test(String(subject.CN)) && subject.CN === issuer.CN;
}

async function readJson(response: IncomingMessage, maxBytes: number): Promise<unknown> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > maxBytes) return undefined;
    chunks.push(chunk);
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    return undefined;
  }
}
