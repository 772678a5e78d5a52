import { z } from 'zod';
import { InputError } from '../../lib/input-error';
import type { ListedAction } from '../../core/openwhisk/listed-action';
import { requestJson, type OpenWhiskAddress, type Reply } from './request';

/** Just past the controller's own limit, so that its answer is heard if there is one. */
const REQUEST_TIMEOUT_MS = 70_000;
const CHECK_TIMEOUT_MS = 15_000;
/** Above OpenWhisk's limits on an action's code, in Base64, and on an activation's logs. */
const MAX_DOCUMENT_BYTES = 128 * 2 ** 20;
const MAX_REASON_CHARACTERS = 300;
/** The controller's own limit. */
export const ACTIONS_PER_PAGE = 200;
const MAX_PAGE_BYTES = 16 * 2 ** 20;

export class KeyRefused extends InputError {}

export interface OpenWhiskSettings extends OpenWhiskAddress {
  /** `uuid:key`. */
  readonly auth: string;
}

export interface ActionDefinition {
  readonly kind: string;
  readonly code: string;
  readonly memoryMb: number;
  readonly timeoutMs: number;
  readonly logsMb: number;
  /** An update keeps those that it does not name, so `undefined` deletes one. */
  readonly annotations?: Readonly<Record<string, unknown>>;
}

export type InvokeAnswer =
  | { readonly kind: 'accepted'; readonly activationId: string }
  | { readonly kind: 'refused'; readonly status: number }
  /** The call may or may not have run. */
  | { readonly kind: 'no-answer' };

const namespacesSchema = z.tuple([z.string()], z.string());
const acceptedSchema = z.object({ activationId: z.string() });
const pairsSchema = z.array(z.looseObject({ key: z.string(), value: z.unknown() })).default([]);
const storedActionSchema = z.object({
  /** With its package, if it has one. */
  namespace: z.string(),
  name: z.string(),
  exec: z.looseObject({ kind: z.string() }),
  limits: z.unknown(),
  parameters: pairsSchema,
  annotations: pairsSchema,
});
const actionPageSchema = z.array(
  z.object({
    namespace: z.string(),
    name: z.string(),
    updated: z.number(),
    limits: z.object({ memory: z.number() }),
    annotations: pairsSchema,
  }),
);
const activationSchema = z.object({
  duration: z.number(),
  annotations: pairsSchema,
  response: z.object({ success: z.boolean(), status: z.string() }),
});

export type StoredAction = z.output<typeof storedActionSchema>;
export type StoredActivation = z.output<typeof activationSchema>;

const errorSchema = z.object({ error: z.string() });
const infoSchema = z.object({
  description: z.literal('OpenWhisk'),
  limits: z.object({ actions_per_minute: z.number(), concurrent_actions: z.number() }),
});

/** A namespace's default throttles, from the controller's front page, which needs no key. */
export async function readDefaultThrottles(
  address: OpenWhiskAddress,
  timeoutMs: number,
): Promise<{ invocationsPerMinute: number; concurrentInvocations: number }> {
  const { status, body } = await requestJson(address, '/', { timeoutMs });
  const limits = infoSchema.safeParse(body).data?.limits;
  if (!limits) {
    throw new InputError(`${address.url} answers (HTTP ${status}), but not as OpenWhisk does`);
  }
  return {
    invocationsPerMinute: limits.actions_per_minute,
    concurrentInvocations: limits.concurrent_actions,
  };
}

/** 0 while the controller does not answer. */
export async function countHealthyInvokers(url: string): Promise<number> {
  const replying = requestJson({ url }, '/invokers/healthy/count', { timeoutMs: CHECK_TIMEOUT_MS });
  return replying.then(
    ({ body }) => Number(body) || 0,
    () => 0,
  );
}

function encoded(path: string): string {
  return path.split('/').map(encodeURIComponent).join('/');
}

/** The controller's REST API, within the key's own namespace. Errors never carry the key. */
export class OpenWhiskApi {
  private readonly headers: Record<string, string>;

  constructor(private readonly settings: OpenWhiskSettings) {
    this.headers = {
      authorization: `Basic ${Buffer.from(settings.auth).toString('base64')}`,
      'content-type': 'application/json',
    };
  }

  /** The key's namespace. Also the way to check the address and the key. */
  async namespace(): Promise<string> {
    const replying = this.request('GET', '', undefined, CHECK_TIMEOUT_MS);
    const names = namespacesSchema.safeParse(await this.bodyOf(replying, 'name the namespace'));
    if (names.success) return names.data[0];
    throw new InputError(`${this.settings.url} answers, but not as OpenWhisk does`);
  }

  async putPackage(name: string): Promise<void> {
    const replying = this.request('PUT', `/_/packages/${name}?overwrite=true`, {});
    await this.bodyOf(replying, `create the package ${name}`);
  }

  /** `path` is `action` or `package/action`. An update retires the action's warm containers. */
  async putAction(path: string, action: ActionDefinition): Promise<void> {
    const pairs = Object.entries(action.annotations ?? {}).map(([key, value]) => ({ key, value }));
    await this.storeAction(path, {
      exec: { kind: action.kind, code: action.code },
      limits: { memory: action.memoryMb, timeout: action.timeoutMs, logs: action.logsMb },
      annotations: pairs.filter(({ value }) => value !== undefined),
      delAnnotations: pairs.filter(({ value }) => value === undefined).map(({ key }) => key),
    });
  }

  async storeAction(
    path: string,
    action: Partial<StoredAction> & { delAnnotations?: string[] },
  ): Promise<void> {
    const replying = this.request('PUT', `/_/actions/${path}?overwrite=true`, action);
    await this.bodyOf(replying, `create the action ${path}`);
  }

  /** With its code, and its package's parameters. */
  async getAction(path: string): Promise<StoredAction> {
    const replying = this.readDocument(`/_/actions/${encoded(path)}`);
    const action = storedActionSchema.safeParse(await this.bodyOf(replying, `show ${path}`));
    if (action.success) return action.data;
    throw new InputError(`${path} is not an action`);
  }

  async hasAction(path: string): Promise<boolean> {
    const route = `/_/actions/${encoded(path)}?code=false`;
    const replying = this.request('GET', route, undefined, CHECK_TIMEOUT_MS, MAX_PAGE_BYTES);
    // OpenWhisk answers 409 where the name is another kind of entity's.
    if ([404, 409].includes((await replying).status)) return false;
    await this.bodyOf(replying, `show ${path}`);
    return true;
  }

  /** One page, with those in packages, the last updated first. */
  async listActions(skip: number): Promise<ListedAction[]> {
    const path = `/_/actions?limit=${ACTIONS_PER_PAGE}&skip=${skip}`;
    const replying = this.request('GET', path, undefined, CHECK_TIMEOUT_MS, MAX_PAGE_BYTES);
    const page = actionPageSchema.safeParse(await this.bodyOf(replying, 'list the actions'));
    if (!page.success)
      throw new InputError(`${this.settings.url} gave no readable list of actions`);
    return page.data.map(({ namespace, name, updated, limits, annotations }) => ({
      name: `${namespace}/${name}`,
      memoryMb: limits.memory,
      updatedMs: updated,
      annotations: Object.fromEntries(annotations.map(({ key, value }) => [key, value])),
    }));
  }

  async deleteAction(path: string): Promise<void> {
    const replying = this.request('DELETE', `/_/actions/${path}`, undefined);
    await this.bodyOf(replying, `delete the action ${path}`);
  }

  /** Undefined until the call has ended and its record is stored. */
  async getActivation(activationId: string): Promise<StoredActivation | undefined> {
    const reply = await this.readDocument(`/_/activations/${activationId}`).catch(() => undefined);
    return activationSchema.safeParse(reply?.body).data;
  }

  /** Non-blocking. Never rejects, and never retries, which could run a call twice. */
  async invoke(path: string, parameters: object): Promise<InvokeAnswer> {
    try {
      const { status, body } = await this.request('POST', `/_/actions/${path}`, parameters);
      if (status !== 202) return { kind: 'refused', status };
      return { kind: 'accepted', activationId: acceptedSchema.parse(body).activationId };
    } catch {
      return { kind: 'no-answer' };
    }
  }

  private async bodyOf(replying: Promise<Reply>, purpose: string): Promise<unknown> {
    const { url } = this.settings;
    const { status, body } = await replying;
    if (status === 200) return body;
    if (status === 401) {
      throw new KeyRefused(`OpenWhisk at ${url} refused the key; check WHISKRANK_OPENWHISK_AUTH`);
    }
    const error = errorSchema.safeParse(body).data?.error;
    const reason = error?.replace(/\s+/g, ' ').slice(0, MAX_REASON_CHARACTERS);
    throw new InputError(
      `OpenWhisk at ${url} would not ${purpose} (HTTP ${status}${reason ? `: ${reason}` : ''})`,
    );
  }

  private readDocument(path: string): Promise<Reply> {
    return this.request('GET', path, undefined, REQUEST_TIMEOUT_MS, MAX_DOCUMENT_BYTES);
  }

  private request(
    method: string,
    path: string,
    body: object | undefined,
    timeoutMs = REQUEST_TIMEOUT_MS,
    maxBytes?: number,
  ): Promise<Reply> {
    const request = { method, headers: this.headers, body, timeoutMs, maxBytes };
    return requestJson(this.settings, `/api/v1/namespaces${path}`, request);
  }
}
