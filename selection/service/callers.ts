import { createHmac, randomBytes } from 'node:crypto';
import { KeyRefused, OpenWhiskApi } from '../../adapters/openwhisk/api';
import type { OpenWhiskAddress } from '../../adapters/openwhisk/request';
import { RecentMap } from '../../lib/recent-map';
import { RateLimit, Refusal } from './refusal';

/** How long a revoked key may go on working. */
const ACCEPTED_KEY_MS = 10_000;
/**
 * How long a refusal is remembered, so that a program which retries a wrong key does not use up the
 * checks allowed to its address.
 */
const REFUSED_KEY_MS = 2000;
const MAX_KEYS = 10_000;
/** Each check is work for the controller, which placements share. */
const CHECKS_PER_SECOND = { fromOneAddress: 20, inAll: 100 };
const BAD_KEY = new Refusal('bad-key', 'OpenWhisk refused the key');

/**
 * An authenticated caller. Its `api` holds the key, so keep it no longer than the request and any
 * listing that the request starts.
 */
export interface Caller {
  readonly namespace: string;
  readonly api: OpenWhiskApi;
}

/** Checks keys through the controller. It remembers only keyed hashes, which die with the process. */
export class Callers {
  private readonly secret = randomBytes(32);
  private readonly accepted = new RecentMap<{ namespace: string; atMs: number }>(MAX_KEYS);
  private readonly refusedAtMs = new RecentMap<number>(MAX_KEYS);
  private readonly checking = new Map<string, Promise<string>>();
  private readonly eachLimit = new RateLimit(CHECKS_PER_SECOND.fromOneAddress, 'checks of a key');
  private readonly totalLimit = new RateLimit(CHECKS_PER_SECOND.inAll, 'checks of new keys');

  constructor(private readonly controller: OpenWhiskAddress) {}

  async identify(authorization: string | undefined, address: string): Promise<Caller> {
    const encoded = /^Basic +([\w+/=]{1,512})$/i.exec(authorization ?? '')?.[1];
    if (!encoded) throw new Refusal('bad-key', 'send your OpenWhisk key as Basic authentication');
    const auth = Buffer.from(encoded, 'base64').toString();
    const api = new OpenWhiskApi({ ...this.controller, auth });
    const hash = createHmac('sha256', this.secret).update(auth).digest('base64');
    const verdict = this.accepted.get(hash);
    if (verdict && performance.now() - verdict.atMs < ACCEPTED_KEY_MS) {
      return { namespace: verdict.namespace, api };
    }
    if (performance.now() - (this.refusedAtMs.get(hash) ?? -Infinity) < REFUSED_KEY_MS)
      throw BAD_KEY;
    let checking = this.checking.get(hash);
    if (!checking) {
      checking = this.check(api, hash, address).finally(() => this.checking.delete(hash));
      this.checking.set(hash, checking);
    }
    return { namespace: await checking, api };
  }

  private async check(api: OpenWhiskApi, hash: string, address: string): Promise<string> {
    // A key that was good has an allowance of its own, which a flood of bad ones cannot use up.
    const wasGood = this.accepted.get(hash) !== undefined;
    await this.eachLimit.take(wasGood ? hash : address);
    if (!wasGood) await this.totalLimit.take('all');
    try {
      const namespace = await api.namespace();
      this.accepted.set(hash, { namespace, atMs: performance.now() });
      return namespace;
    } catch (error) {
      if (error instanceof KeyRefused) {
        this.accepted.take(hash);
        this.refusedAtMs.set(hash, performance.now());
      }
      throw refusalOfController(error);
    }
  }
}

/**
 * Turns a failed call to the controller into a refusal that does not reveal the controller's
 * address.
 */
export function refusalOfController(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof KeyRefused) return BAD_KEY;
  return new Refusal('no-controller', "OpenWhisk's controller did not answer", { cause: error });
}
