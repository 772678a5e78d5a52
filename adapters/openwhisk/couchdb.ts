import { setTimeout as sleep } from 'node:timers/promises';
import nano from 'nano';
import { InputError, messageOf } from '../../lib/input-error';
import { activationRecordSchema, type Activation } from './activation-record';

const REQUEST_TIMEOUT_MS = 15_000;
const IDS_PER_REQUEST = 100;
const DOCUMENTS_PER_PAGE = 1000;
const ATTEMPTS_PER_PAGE = 3;
const RETRY_DELAY_MS = 1000;
/** A result may take 1 MB and a log 10, but those of the benchmark actions are tiny. */
const MAX_RESPONSE_BYTES = 128 * 2 ** 20;

export interface CouchDbSettings {
  /** Without a login. */
  readonly url: string;
  readonly user?: string;
  readonly password?: string;
  readonly database: string;
}

/** Results and logs stay on the server. */
const FIELDS = [
  ...['_id', 'activationId', 'namespace', 'version'],
  ...['start', 'duration', 'response.statusCode', 'annotations'],
];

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

  /** Counts its documents, or throws an `InputError` that says what to mend. */
  async check(): Promise<number> {
    const info = await this.database.info().catch((error: unknown) => this.refuse(error));
    if (typeof info?.db_name === 'string') return info.doc_count;
    throw this.notCouchDb();
  }

  /**
   * Every document, with undefined for one that is no activation. In order of id, which needs no
   * view, so nothing is built on the server.
   */
  async *pages(): AsyncGenerator<(Activation | undefined)[]> {
    for (let afterId = ''; ;) {
      const documents = await this.pageAfter(afterId);
      yield documents.map((document) => activationIn(document)[0]);
      if (documents.length < DOCUMENTS_PER_PAGE) return;
      afterId = documents.at(-1)!._id;
    }
  }

  /**
   * Reads those of the activations that have been stored so far. It reads by document id, since
   * views can lag behind.
   */
  async fetch(namespace: string, activationIds: readonly string[]): Promise<Activation[]> {
    const activations: Activation[] = [];
    for (let first = 0; first < activationIds.length; first += IDS_PER_REQUEST) {
      const keys = activationIds
        .slice(first, first + IDS_PER_REQUEST)
        .map((id) => `${namespace}/${id}`);
      const { rows } = await this.database
        .fetch({ keys })
        .catch((error: unknown) => this.refuse(error));
      activations.push(...rows.flatMap((row) => ('doc' in row ? activationIn(row.doc) : [])));
    }
    return activations;
  }

  /** Retries, so that one failed request does not end a long import. */
  private async pageAfter(id: string): Promise<{ _id: string }[]> {
    const query = { selector: { _id: { $gt: id } }, fields: FIELDS, limit: DOCUMENTS_PER_PAGE };
    for (let attempt = 1; ; attempt++) {
      try {
        return (await this.database.find({ ...query, sort: ['_id'] })).docs;
      } catch (error) {
        if (attempt === ATTEMPTS_PER_PAGE) this.refuse(error);
        await sleep(RETRY_DELAY_MS);
      }
    }
  }

  private notCouchDb(): InputError {
    return new InputError(
      `${this.settings.url} answers, but not as CouchDB does; export another activation store's records, and import that file`,
    );
  }

  /** nano's error holds the request's headers, so only its message goes on. */
  private refuse(error: unknown): never {
    const { url, database } = this.settings;
    const { statusCode, error: kind } = error as nano.RequestError;
    if (statusCode === 401 || statusCode === 403) {
      throw new InputError(
        `CouchDB at ${url} refused the login; check WHISKRANK_COUCHDB_USER and ` +
          'WHISKRANK_COUCHDB_PASSWORD',
      );
    }
    if (statusCode === 404 && kind !== 'not_found') throw this.notCouchDb();
    if (statusCode === 404) {
      throw new InputError(
        `CouchDB at ${url} has no database "${database}"; check WHISKRANK_COUCHDB_DATABASE, and ` +
          'that OpenWhisk does not keep activations in another store',
      );
    }
    const reason = statusCode ? `HTTP ${statusCode}` : messageOf(error).replace(/^.*Reason: /, '');
    throw new InputError(`cannot read CouchDB at ${url} (${reason}); check WHISKRANK_COUCHDB_URL`);
  }
}

/** Empty for any other document. */
function activationIn(value: unknown): Activation[] {
  const activation = activationRecordSchema.safeParse(value).data;
  return activation ? [activation] : [];
}
