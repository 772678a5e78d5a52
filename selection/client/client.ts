// This file imports only Node's own modules, so that an action can carry a copy of its compiled
// form. It keeps to what Node.js 14 has, which is the Helm chart's default runtime.
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { Agent, request as httpsRequest } from 'node:https';
import { performance } from 'node:perf_hooks';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';

const SELECTOR_TIMEOUT_MS = 45_000;
const REPORT_TIMEOUT_MS = 2000;
/** Just past the minute after which OpenWhisk answers a blocking call without its result. */
const INVOKE_TIMEOUT_MS = 70_000;
/** A variant may have been deleted since the selector last looked. */
const MAX_SELECTIONS = 3;
/** As in Node's own agent: shorter than a server keeps an idle connection. */
const IDLE_CONNECTION_MS = 5000;

export interface ClientOptions {
  readonly selectorUrl: string;
  /**
   * Inside an action with the annotation provide-api-key, this and `auth` default to the action's
   * own.
   */
  readonly openWhiskUrl?: string;
  readonly auth?: string;
  /** In PEM: OpenWhisk's own certificate, or its authority's. By default, Node's authorities. */
  readonly openWhiskCa?: string;
  /** Where the caller is. Network delay is learned for each. */
  readonly client?: string;
}

export interface Wish {
  readonly task: string;
  readonly input?: string;
  readonly output?: string;
  readonly minAccuracy?: number;
  /** Only their ratio counts. By default they are equal. */
  readonly weights?: { readonly latency?: number; readonly accuracy?: number };
  /** Of the input. `ask` takes the length of the parameters' JSON by default. */
  readonly size?: number;
}

export interface Selected {
  readonly selectionId: string;
  /** `/namespace/[package/]action`. */
  readonly action: string;
}

export interface Report {
  readonly selectionId: string;
  readonly outcome?: 'ok' | 'failed' | 'gone' | 'not-run';
  readonly latencyMs: number;
  readonly activationId?: string;
  readonly runMs?: number;
  readonly cold?: boolean;
  readonly confidence?: number;
}

export interface Answer<Result> {
  readonly action: string;
  readonly activationId: string;
  readonly result: Result;
  /** Of the invocation alone. */
  readonly latencyMs: number;
  readonly cold: boolean;
  /** False if the selector did not take the report, which costs the caller nothing else. */
  readonly reported: boolean;
}

export interface VariantFigures {
  readonly action: string;
  readonly task: string;
  readonly input?: string;
  readonly output?: string;
  readonly statedAccuracy: number;
  readonly meanConfidence?: number;
  readonly meanMs?: number;
  readonly perUnitMs?: number;
  readonly startMs?: number;
  readonly networkMs: Readonly<Record<string, number>>;
  readonly failureShare: number;
}

export interface VariantList {
  readonly variants: readonly VariantFigures[];
  readonly ignored: readonly { readonly action: string; readonly reason: string }[];
}

export class SelectionError extends Error {
  override readonly name = 'SelectionError';

  constructor(
    message: string,
    /** One of the selector's, or `unreachable`, `action-failed`, `not-run` or `no-result`. */
    readonly reason: string,
    /** With `no-match`, the first criterion that left no variant. */
    readonly criterion?: string,
  ) {
    super(message);
  }
}

/** What is read of either server's replies. */
interface Body {
  readonly error?: string;
  readonly reason?: string;
  readonly criterion?: string;
  readonly activationId?: string;
  readonly duration?: number;
  readonly annotations?: readonly { readonly key: string }[];
  readonly response?: { readonly result?: { confidence?: unknown; error?: unknown } };
}

export class SelectorClient {
  // Truly private, so that logging the client does not print the key.
  readonly #authorization: string;
  readonly #options: Omit<ClientOptions, 'auth'>;
  readonly #openWhiskAgent: Agent;

  constructor({ auth = process.env.__OW_API_KEY, ...options }: ClientOptions) {
    if (!auth) throw new TypeError('give auth, or annotate the action with provide-api-key');
    this.#authorization = `Basic ${Buffer.from(auth).toString('base64')}`;
    this.#options = { ...options, openWhiskUrl: options.openWhiskUrl ?? process.env.__OW_API_HOST };
    this.#openWhiskAgent = agentFor(options.openWhiskCa);
  }

  /** Selects, invokes and reports back, with the result's `confidence` if it is from 0 to 1. */
  async ask<Result = Record<string, unknown>>(
    wish: Wish,
    parameters: object = {},
  ): Promise<Answer<Result>> {
    const { openWhiskUrl } = this.#options;
    if (!openWhiskUrl) throw new TypeError('outside an action, give openWhiskUrl');
    const json = JSON.stringify(parameters);
    for (let selections = 1; ; selections++) {
      const { selectionId, action } = await this.select({
        ...wish,
        size: wish.size ?? json.length,
      });
      const path = action.split('/').slice(2).map(encodeURIComponent).join('/');
      const route = `/api/v1/namespaces/_/actions/${path}?blocking=true`;
      const startedMs = performance.now();
      const { status, body } = await this.#send(
        openWhiskUrl,
        route,
        json,
        INVOKE_TIMEOUT_MS,
        this.#openWhiskAgent,
      );
      const report = reportOf(selectionId, status, body, performance.now() - startedMs);
      const reported = await this.report(report).then(
        () => true,
        () => false,
      );
      // Only a call that surely did not run is made again.
      if (report.outcome === 'gone' && selections < MAX_SELECTIONS) continue;
      if (status !== 200 || !body.response) throw failureOf(action, status, body);
      const { activationId = '', latencyMs, cold = false } = report;
      const result = body.response.result as Result;
      return { action, activationId, result, latencyMs, cold, reported };
    }
  }

  select(wish: Wish): Promise<Selected> {
    return this.#callSelector('/v1/select', { ...wish, client: this.#options.client });
  }

  async report(report: Report): Promise<void> {
    await this.#callSelector('/v1/feedback', report, REPORT_TIMEOUT_MS);
  }

  variants(): Promise<VariantList> {
    return this.#callSelector('/v1/variants');
  }

  async #callSelector<Reply>(
    route: string,
    request?: object,
    timeoutMs = SELECTOR_TIMEOUT_MS,
  ): Promise<Reply> {
    const { selectorUrl } = this.#options;
    const json = request && JSON.stringify(request);
    const { status, body } = await this.#send(selectorUrl, route, json, timeoutMs);
    if (status === 200) return body as Reply;
    if (body.reason) throw new SelectionError(String(body.error), body.reason, body.criterion);
    const cause = body.error ?? `HTTP ${status}`;
    throw new SelectionError(`no selector answers (${cause})`, 'unreachable');
  }

  /** The status is 0 if no JSON came back. */
  async #send(
    base: string,
    route: string,
    json: string | undefined,
    timeoutMs: number,
    agent?: Agent,
  ): Promise<{ status: number; body: Body }> {
    let timer: NodeJS.Timeout | undefined;
    try {
      const url = new URL(base.replace(/\/+$/, '') + route);
      const options = {
        method: json === undefined ? 'GET' : 'POST',
        headers: { authorization: this.#authorization, 'content-type': 'application/json' },
      };
      const request =
        url.protocol === 'https:'
          ? httpsRequest(url, { ...options, agent })
          : httpRequest(url, options);
      timer = setTimeout(() => request.destroy(new Error('no answer in time')), timeoutMs);
      return await new Promise((resolve, reject) => {
        request.on('response', (response) => void replyOf(response).then(resolve, reject));
        request.on('error', reject).end(json);
      });
    } catch (error) {
      const { code, message, name } = error as { code?: string; message: string; name: string };
      // The text of these may quote a URL with a login, or a reply.
      const isQuoting = name === 'TypeError' || name === 'SyntaxError';
      return { status: 0, body: { error: (!isQuoting && message) || code || name } };
    } finally {
      clearTimeout(timer);
    }
  }
}

async function replyOf(response: IncomingMessage): Promise<{ status: number; body: Body }> {
  let text = '';
  for await (const chunk of response.setEncoding('utf8')) text += chunk;
  return { status: response.statusCode!, body: (JSON.parse(text) ?? {}) as Body };
}

/** adapters/openwhisk/request.ts has the same rule for OpenWhisk's certificate, and says why. */
function agentFor(ca: string | undefined): Agent {
  const isTrustedAsItself = ({ raw, subject, issuer, subjectaltname }: PeerCertificate): boolean =>
    ca
      ? String(ca).replace(/\s/g, '').includes(raw.toString('base64'))
      : !subjectaltname && /^\*\./.test(String(subject.CN)) && subject.CN === issuer.CN;
  return new Agent({
    ca,
    keepAlive: true,
    timeout: IDLE_CONNECTION_MS,
    checkServerIdentity: (host, certificate) =>
      isTrustedAsItself(certificate) ? undefined : checkServerIdentity(host, certificate),
  });
}

function reportOf(selectionId: string, status: number, body: Body, latencyMs: number): Report {
  const { activationId, duration: runMs, annotations = [], response } = body;
  if (status === 404) return { selectionId, latencyMs, outcome: 'gone' };
  // The action is still running, so the time so far is a lower bound on its latency.
  if (status === 202) return { selectionId, latencyMs };
  // These failures are not the variant's fault, so nothing is learned from them.
  if ([0, 401, 429].includes(status)) return { selectionId, latencyMs, outcome: 'not-run' };
  if (!response) return { selectionId, latencyMs, outcome: 'failed' };
  const confidence = response.result?.confidence;
  return {
    selectionId,
    outcome: status === 200 ? 'ok' : 'failed',
    latencyMs,
    activationId,
    runMs,
    cold: annotations.some(({ key }) => key === 'initTime'),
    ...(typeof confidence === 'number' && confidence >= 0 && confidence <= 1 && { confidence }),
  };
}

function failureOf(action: string, status: number, body: Body): SelectionError {
  const { activationId, response, error } = body;
  if (response) {
    const cause = JSON.stringify(response.result?.error);
    const message = `${action} failed in activation ${activationId}: ${cause}`;
    return new SelectionError(message, 'action-failed');
  }
  if (status >= 400 && status < 500) {
    return new SelectionError(`OpenWhisk refused ${action} (HTTP ${status}: ${error})`, 'not-run');
  }
  const cause = activationId ? `it goes on as activation ${activationId}` : error;
  return new SelectionError(`${action} gave no result (${cause})`, 'no-result');
}
