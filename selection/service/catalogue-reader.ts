import { ACTIONS_PER_PAGE, KeyRefused, type OpenWhiskApi } from '../../adapters/openwhisk/api';
import type { ReasonCounts } from '../../adapters/process/reason-counts';
import { messageOf } from '../../lib/input-error';
import type { ListedAction } from '../../core/openwhisk/listed-action';
import { catalogueOf, type Catalogue } from '../core/variant';
import { refusalOfController } from './callers';
import { Refusal } from './refusal';

const MAX_ACTIONS = 5000;
/** A deletion between two pages moves the rest up, and would otherwise hide an action. */
const PAGE_OVERLAP = 10;
const MIN_PAUSE_MS = 1000;
/** The pause after a listing is this many times its duration, to limit the controller's load. */
const PAUSE_PER_LISTING = 5;
const LISTING_TIMEOUT_MS = 20_000;
/** Once the catalogue is this many pauses old, a request waits for a new one. */
const PAUSES_UNTIL_STALE = 2;
/** How long the last catalogue serves while the controller gives no new one. */
const MAX_AGE_MS = 60_000;

/**
 * Keeps one namespace's catalogue fresh. With no key of its own, it can do so only while a caller
 * of that namespace is being served.
 */
export class CatalogueReader {
  /** Never rejects. */
  private listing: Promise<void> | undefined;
  private failure: unknown;
  private triedAtMs = -Infinity;
  private readAtMs = -Infinity;
  private pauseMs = MIN_PAUSE_MS;

  constructor(
    private readonly onRead: (catalogue: Catalogue) => Promise<void>,
    private readonly fallbacks: ReasonCounts,
  ) {}

  /**
   * Starts a listing if one is due. It waits for the listing only if the catalogue is stale or
   * `eager` is set.
   */
  async refresh(api: OpenWhiskApi, { eager }: { eager: boolean }): Promise<void> {
    const isDue = !this.listing && performance.now() - this.triedAtMs >= this.pauseMs;
    if (isDue) this.listing = this.list(api).finally(() => (this.listing = undefined));
    if (!eager && performance.now() - this.readAtMs < PAUSES_UNTIL_STALE * this.pauseMs) return;
    await this.listing;
    // The last listing may have used another key of the namespace, so try again with this one.
    if (!isDue && this.failure instanceof KeyRefused) await this.list(api);
    if (this.failure === undefined) return;
    const refusal = refusalOfController(this.failure);
    const isUsable = performance.now() - this.readAtMs < MAX_AGE_MS;
    if (refusal.reason !== 'no-controller' || !isUsable) throw refusal;
    this.fallbacks.add('old-catalogue', messageOf(this.failure));
  }

  private async list(api: OpenWhiskApi): Promise<void> {
    const startedMs = performance.now();
    try {
      await this.onRead(catalogueOf(await listAll(api, startedMs + LISTING_TIMEOUT_MS)));
      this.failure = undefined;
      this.readAtMs = performance.now();
      this.pauseMs = Math.max(MIN_PAUSE_MS, PAUSE_PER_LISTING * (this.readAtMs - startedMs));
    } catch (error) {
      this.failure = error;
    }
    this.triedAtMs = performance.now();
  }
}

async function listAll(api: OpenWhiskApi, deadlineMs: number): Promise<ListedAction[]> {
  const actions = new Map<string, ListedAction>();
  for (let skip = 0; performance.now() < deadlineMs; skip += ACTIONS_PER_PAGE - PAGE_OVERLAP) {
    const page = await api.listActions(skip);
    if (skip + page.length > MAX_ACTIONS) {
      throw new Refusal('too-many-actions', `a namespace may have at most ${MAX_ACTIONS} actions`);
    }
    for (const action of page) actions.set(action.name, action);
    if (page.length < ACTIONS_PER_PAGE) return [...actions.values()];
  }
  throw new Error(`listing a namespace's actions took over ${LISTING_TIMEOUT_MS} ms`);
}
