import nano from 'nano';
import { z } from 'zod';
import { InputError, messageOf } from '../core/input-error';

const REQUEST_TIMEOUT_MS = 15_000;
const IDS_PER_REQUEST = 100;
/** A result may take 1 MB and a log 10, but those of the benchmark actions are tiny. */
const MAX_RESPONSE_BYTES = 128 * 2 ** 20;

export interface CouchDbSettings {
  /** Without a login. */
  readonly url: string;
  readonly user?: string;
  readonly password?: string;
  readonly database: string;
}

/** What OpenWhisk stored about one call. Its result and logs are left behind. */
export interface Activation {
  readonly activationId: string;
  /** 0 is success; 1, 2 and 3 are application, developer and system errors. */
  readonly statusCode: number;
  /** Absent when the invoker could not fetch the action. */
  readonly waitMs: number | undefined;
  /** Includes `initMs`. */
  readonly durationMs: number | undefined;
  /** Absent after a warm start. */
  readonly initMs: number | undefined;
}

const documentSchema = z.object({
  activationId: z.string(),
  duration: z.number().optional(),
  response: z.object({ statusCode: z.int() }),
  annotations: z.array(z.object({ key: z.string(), value: z.unknown() })).default([]),
});

/** OpenWhisk's activations database, read only. Its errors never carry the password. */
export class ActivationStore {
  private readonly database: nano.DocumentScope<unknown>;

  constructor(
    private readonly settings: CouchDbSettings,
    timeoutMs = REQUEST_TIMEOUT_MS,
  ) {
    const { url, user, password = '', database } = settings;
    // A header, because nano mangles special characters in a URL's password.
    const login = Buffer.from(`${user}:${password}`).toString('base64');
    const requestDefaults = {
      headers: user === undefined ? {} : { authorization: `Basic ${login}` },
      timeout: timeoutMs,
      maxContentLength: MAX_RESPONSE_BYTES,
    };
    this.database = nano({ url, parseUrl: false, requestDefaults }).use(database);
  }

  /** Throws an `InputError` that says what to mend unless the database can be read. */
  async check(): Promise<void> {
    const info = await this.database.info().catch((error: unknown) => this.refuse(error));
    if (typeof info?.db_name !== 'string') {
      throw new InputError(`${this.settings.url} answers, but not as CouchDB does`);
    }
  }

  /** Those of the activations that are stored yet. By document id, as views can lag behind. */
  async fetch(namespace: string, activationIds: readonly string[]): Promise<Activation[]> {
    const activations: Activation[] = [];
    for (let first = 0; first < activationIds.length; first += IDS_PER_REQUEST) {
      const keys = activationIds
        .slice(first, first + IDS_PER_REQUEST)
        .map((id) => `${namespace}/${id}`);
      const { rows } = await this.database
        .fetch({ keys })
        .catch((error: unknown) => this.refuse(error));
      for (const row of rows) {
        const document = documentSchema.safeParse('doc' in row ? row.doc : undefined);
        if (document.success) activations.push(activationOf(document.data));
      }
    }
    return activations;
  }

  /** nano's error holds the request's headers, so only its message goes on. */
  private refuse(error: unknown): never {
    const { url, database } = this.settings;
    const { statusCode } = error as nano.RequestError;
    if (statusCode === 401 || statusCode === 403) {
      throw new InputError(
        `CouchDB at ${url} refused the login; check WHISKRANK_COUCHDB_USER and ` +
          'WHISKRANK_COUCHDB_PASSWORD',
      );
    }
    if (statusCode === 404) {
      throw new InputError(
        `CouchDB at ${url} has no database "${database}"; check WHISKRANK_COUCHDB_DATABASE`,
      );
    }
    const reason = statusCode ? `HTTP ${statusCode}` : messageOf(error).replace(/^.*Reason: /, '');
    throw new InputError(`cannot read CouchDB at ${url} (${reason}); check WHISKRANK_COUCHDB_URL`);
  }
}

function activationOf(document: z.output<typeof documentSchema>): Activation {
  const annotation = (key: string): number | undefined => {
    const value = document.annotations.find((entry) => entry.key === key)?.value;
    return typeof value === 'number' ? value : undefined;
  };
  return {
    activationId: document.activationId,
    statusCode: document.response.statusCode,
    waitMs: annotation('waitTime'),
    durationMs: document.duration,
    initMs: annotation('initTime'),
  };
}
