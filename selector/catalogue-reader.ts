import { ACTIONS_PER_PAGE, KeyRefused, type OpenWhiskApi } from '../adapters/openwhisk-api';
import { catalogueOf, type Catalogue, type ListedAction } from '../core/selection/variant';
import { refusalOfController } from './callers';
import { Refusal } from './refusal';

export const MAX_ACTIONS = 5000;
/** A deletion between two pages moves the rest up, and would otherwise hide an action. */
const PAGE_OVERLAP = 10;
const MIN_REST_MS = 1000;
/** A long listing earns the controller a longer rest. */
const REST_PER_LISTING = 5;
const LISTING_TIMEOUT_MS = 20_000;
/** Past this many rests, a request waits for the new catalogue. */
const RESTS_UNTIL_STALE = 2;

/**
 * Keeps one namespace's catalogue fresh. With no key of its own, it can do so only while a caller
 * of that namespace is being served.
 */
export class CatalogueReader {
  private listing: Promise<void> = Promise.resolve();
  private listedAtMs = -Infinity;
  private isListing = false;
  private hasFailed = false;
  private restMs = MIN_REST_MS;

  constructor(private readonly onRead: (catalogue: Catalogue) => Promise<void>) {}

  /** `eager` waits for a listing that others would leave to the background. */
  async refresh(api: OpenWhiskApi, { eager }: { eager: boolean }): Promise<void> {
    const ageMs = performance.now() - this.listedAtMs;
    if (!this.isListing && ageMs >= this.restMs) {
      this.listing = this.list(api);
      // The next request hears of a failure in the background.
      this.listing.catch(() => undefined);
    }
    if (eager || this.hasFailed || ageMs >= RESTS_UNTIL_STALE * this.restMs) await this.listing;
  }

  private async list(api: OpenWhiskApi): Promise<void> {
    this.isListing = true;
    const startedMs = performance.now();
    let isOwnFault = false;
    try {
      await this.onRead(catalogueOf(await listAll(api, startedMs + LISTING_TIMEOUT_MS)));
      this.hasFailed = false;
    } catch (error) {
      this.hasFailed = true;
      isOwnFault = error instanceof KeyRefused;
      throw refusalOfController(error);
    } finally {
      this.isListing = false;
      this.listedAtMs = performance.now();
      const earnedMs = this.hasFailed ? 0 : REST_PER_LISTING * (this.listedAtMs - startedMs);
      // A revoked key must not keep the namespace's other keys from listing.
      this.restMs = isOwnFault ? 0 : Math.max(MIN_REST_MS, earnedMs);
    }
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
